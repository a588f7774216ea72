//! Each `$ tilescope` command in the docs gives the output shown. `TRYCMD=overwrite` updates them.

#[test]
fn commands_in_the_docs_give_the_output_shown() {
    trycmd::TestCases::new().case("README.md").case("docs/*.md");
}
