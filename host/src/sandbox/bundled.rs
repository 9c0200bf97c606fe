//! The guests that are built into the binary.

pub struct Bundled {
    pub name: &'static str,
    pub digest: &'static str,
    pub wasm: &'static [u8],
}

impl Bundled {
    pub fn all() -> &'static [Self] {
        static ALL: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));
        ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|bundled| bundled.name == name)
    }
}
