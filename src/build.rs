// The assets are embedded by folder, so cargo must be told that a new file there is a change.
fn main() {
    println!("cargo::rerun-if-changed=assets");
}
