//! Signatures made by the vendors' own libraries.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use super::{SECRET, home, source};
use crate::support::npm_install;

type Headers = BTreeMap<String, String>;

const BODY: &str = "{ \"text\": \"příliš 🦀\" }\n";

#[test]
#[ignore = "needs Node.js, Python 3, and the npm and PyPI registries"]
fn what_the_vendors_libraries_sign_is_accepted() {
    let packages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("signers");
    let folder = npm_install("tests/signers");
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.current_dir(&folder);
        let output = command.args(arguments).env("PYTHONPATH", &packages).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    run("python3", &["-m", "pip", "install", "-r", "requirements.txt", "--target", packages.to_str().unwrap()]);

    // Stripe and Standard Webhooks both show a secret so, and only the second decodes it.
    let secret = format!("whsec_{SECRET}");
    let presets = ["github", "slack", "standard-webhooks", "stripe"];
    let home = home(&presets.map(source).concat());
    home.write("secrets.env", home.read("secrets.env").replace(SECRET, &secret));
    let _hub = home.serve();

    let sign = |program, script| -> BTreeMap<String, Headers> {
        serde_json::from_slice(&run(program, &[script, &secret, BODY])).unwrap()
    };
    let signed: BTreeMap<_, _> = sign("node", "sign.mjs").into_iter().chain(sign("python3", "sign.py")).collect();
    for preset in presets {
        let caller = home.anonymous().at(&format!("/{preset}"));
        let caller = signed[preset].iter().fold(caller, |caller, (name, value)| caller.header(name, value));
        caller.post(BODY.trim()).expect(401);
        caller.send(BODY);
    }
}
