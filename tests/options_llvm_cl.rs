//! The rules of llvm::cl, with options like those of an OpenCL compiler.

use crate::support::options::{Folder, as_saved, fails, line};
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

#[test]
fn a_windows_path_keeps_its_backslashes_and_a_shells_escapes_still_work() {
    let folder = Folder::new();
    let words =
        |text: &str| CommandLine::from_args([format!("@{}", folder.write("f", text))])?.finish();
    for path in [
        r"C:\bin\(x86)\",
        r"..\..\a.cl",
        r"\\host\share\$a",
        r"D:\",
        r"build\2",
        r"%A%\%B%\c",
        r"\\?\C:\a",
    ] {
        assert_eq!(words(&format!("{path} '{path}'\n{path}")).unwrap(), [path; 3]);
    }
    let quoted = words(r#""C:\My Files\" "\\host\a b" "a\b c" d\e"#).unwrap();
    assert_eq!(quoted, [r"C:\My Files\", r"\\host\a b", r"a\b c", r"d\e"]);
    let escaped = words(r#"C:\\a\\b \\\\host\\a a\ b \"c\" "d \"e\" \n" "x=\"C:\y\"""#);
    assert_eq!(
        escaped.unwrap(),
        [r"C:\a\b", r"\\host\a", "a b", "\"c\"", r#"d "e" \n"#, r#"x="C:\y""#]
    );
    assert!(cfg!(windows) || words(r"M:\(1\) x:\$y").unwrap() == ["M:(1)", "x:$y"]);
    assert_eq!(words(r"A:\ first\ run").unwrap(), ["A: first run"]);
    fails(words("--out=..\\\n--m=4"), &["would join two options"]);
    fails(words("--out=build\\\n--m=4"), &["f:1", "would join two options"]);
}

#[test]
fn a_list_is_replaced_across_files_and_appended_within_one() {
    let folder = Folder::new();
    let inner = folder.write("inner", "--k=2");
    let (f, none) = (folder.write("f", format!("--k=1 @{inner}")), folder.write("none", ""));
    for (text, expected) in [
        (format!("@{f}"), [1, 2]),
        (format!("@{f} --k=3 @{none} --k=4"), [3, 4]),
        (format!("--k=3 @{inner} @{f}"), [1, 2]),
        (format!("--flagfile={inner} --k=3,4"), [3, 4]),
    ] {
        assert_eq!(line(&text).get_list::<u8>("k").unwrap().unwrap(), expected, "{text}");
    }
    assert_eq!(line(&format!("@{f} --k=3")).all::<u8>("k").unwrap(), [1, 2, 3]);
}
