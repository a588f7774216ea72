//! The rules of llvm::cl, with options like those of an OpenCL compiler.

#[path = "support/options.rs"]
mod options;

use options::{Folder, as_saved, fails, line};
use tilescope::CommandLine;
use tilescope::command_line::Result;

#[derive(Debug, PartialEq)]
struct Compiler {
    cpp: bool,
    int8: bool,
    direct_resource_access: bool,
    max_ubo_size: u32,
    output: Option<String>,
    inputs: Vec<std::ffi::OsString>,
}

fn compiler(mut cmd: CommandLine) -> Result<Compiler> {
    Ok(Compiler {
        cpp: cmd.check_flag("c++")?,
        int8: cmd.get_or("int8", true)?,
        direct_resource_access: !cmd.check_flag("no-dra")?,
        max_ubo_size: cmd.get_or("max-ubo-size", 65536)?,
        output: cmd.get_argument("o|output")?,
        inputs: cmd.finish()?,
    })
}

fn from_file(path: &str) -> Result<Compiler> {
    compiler(CommandLine::from_args([format!("@{path}")])?)
}

#[test]
fn long_names_take_one_dash_or_two() {
    let expected = Compiler {
        cpp: true,
        int8: false,
        direct_resource_access: false,
        max_ubo_size: 0x400,
        output: Some("a.spv".into()),
        inputs: vec!["a.cl".into(), "-".into()],
    };
    assert_eq!(
        compiler(line("-c++ a.cl -int8=0 -no-dra -max-ubo-size 0x400 -o a.spv -")).unwrap(),
        expected
    );
    assert_eq!(
        compiler(line(
            "--c++=True a.cl --int8=FALSE --no-dra --max-ubo-size=1024 --output=a.spv -"
        ))
        .unwrap(),
        expected
    );
    fails(compiler(line("-int16")), &["unknown option -int16"]);
}

#[test]
fn a_literal_name_wins_over_a_negation() {
    let mut cmd = line("-no-dra");
    assert!(cmd.check_flag("no-dra").unwrap());
    assert!(cmd.get_or("dra", true).unwrap());
    let mut cmd = line("-no-dra");
    cmd.check_flag("dra").unwrap();
    fails(cmd.check_flag("no-dra"), &["-no-dra is both"]);
}

#[test]
fn response_files_are_quoted_and_nest() {
    let folder = Folder::new();
    let inner = folder.write("inner", "-int8=0 'two\nlines'");
    let outer = folder.write("outer", format!("-o \"my \"'out'\\ file @{inner} \\\n \"\" -- -c++"));
    let read = from_file(&outer).unwrap();
    assert_eq!((read.output.unwrap(), read.int8, read.cpp), ("my out file".into(), false, false));
    assert_eq!(read.inputs, ["two\nlines", "", "-c++"]);
    let read = compiler(line("-o=@absent @ -- @absent")).unwrap();
    assert_eq!(
        (read.output.unwrap(), read.inputs),
        ("@absent".into(), vec!["@".into(), "@absent".into()])
    );
}

#[test]
fn a_response_file_reads_the_same_however_it_was_saved() {
    let (folder, expected) = (Folder::new(), compiler(line("-c++ -o=a.spv a.cl -int8=0")).unwrap());
    for bytes in as_saved("-c++ -o=a.spv\na.cl\n-int8=0\n") {
        assert_eq!(from_file(&folder.write("args", bytes)).unwrap(), expected);
    }
}

#[test]
fn a_mistake_in_a_response_file_has_its_line() {
    let folder = Folder::new();
    fails(
        from_file(&folder.write("args", "-c++\n-o 'open\n-int8\n")),
        &["args:2: a quote is never closed"],
    );
    fails(from_file(&folder.path("absent")), &["cannot read", "absent"]);
    folder.write("b", format!("\n\n@{}", folder.path("a")));
    fails(
        from_file(&folder.write("a", format!("@{}", folder.path("b")))),
        &["b:3", "a includes itself"],
    );
}

#[test]
fn files_that_multiply_are_stopped() {
    let folder = Folder::new();
    let last = (0..40).fold(folder.write("leaf", ""), |inner, k| {
        folder.write(&k.to_string(), format!("@{inner} @{inner}"))
    });
    fails(from_file(&last), &["limited to 256 files"]);
}
