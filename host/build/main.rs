//! Builds the bundled guests, and tells the linker how to lay out the binary.

#![expect(clippy::print_stdout, reason = "that is how a build script speaks to Cargo")]

mod guests;
mod layout;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    guests::bundle(&out)?;
    layout::arrange(&out)
}
