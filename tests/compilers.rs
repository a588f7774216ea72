//! Seeded random programs, against what g++ and Python make of them. tilescope may refuse a program,
//! but must never give another value. Run with `cargo test compilers:: -- --ignored`.

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use tilescope::Reader;
use tilescope::notation::{Language, Value};

const PROGRAMS: usize = 2000;

/// So few names that they often hide each other.
const NAMES: [&str; 3] = ["a", "b", "c"];

struct Writer(Rng);

impl Writer {
    fn one<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    /// `template` with each `$e` an expression, `$n` a name, `$d` a digit and `$t` a C type.
    fn fill(&mut self, template: &str, forms: &[&str], depth: usize) -> String {
        const TYPES: [&str; 8] =
            ["int", "int", "unsigned", "long", "size_t", "uint8_t", "short", "bool"];
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            text += &match &part[..1] {
                "n" => self.one(&NAMES).into(),
                "d" => self.0.u8(1..10).to_string(),
                "t" => self.one(&TYPES).into(),
                _ => {
                    let form = self.one(if depth == 0 { &forms[..3] } else { forms });
                    self.fill(form, forms, depth.saturating_sub(1))
                }
            };
            text += &part[1..];
        }
        text
    }

    /// From one to `most` of `statements`.
    fn some(&mut self, statements: &[&str], forms: &[&str], most: usize) -> String {
        let count = self.0.usize(1..=most);
        let statement = |_| {
            let template = self.one(statements);
            self.fill(template, forms, 2) + "\n"
        };
        (0..count).map(statement).collect()
    }

    fn cpp(&mut self) -> String {
        const FORMS: [&str; 24] = [
            "$n",
            "$d",
            "M",
            "$du",
            "sizeof($t)",
            "$e + $e",
            "$e - $e",
            "($e - $e)",
            "$e * $d",
            "$e / $d",
            "$e % $d",
            "($e % -$d)",
            "($e << 2)",
            "($e >> 1)",
            "($e ^ $e)",
            "($e & $e | $d)",
            "($e < $e)",
            "($e >= $e && $e)",
            "($e ? $e : $e)",
            "(~$e)",
            "(-($e))",
            "($t)($e)",
            "static_cast<$t>($e)",
            "F($e)",
        ];
        const MEMBERS: [&str; 3] =
            ["", "static constexpr $t a = $e;", "static constexpr int b = $e;"];
        const BODY: [&str; 14] = [
            "$n = pad<$d % 3> + pick<$d % 4>();",
            "$n > $d ? $n = $d : $n = $d;",
            "$n = $e;",
            "$n += $e;",
            "{ $t z = $e; $n = z; }",
            "{ $t x = $e; { $t $n = x; $n = $e; } }",
            "if ($e) { $n = $e; } else $n -= $e;",
            "if ($e) return $e;",
            "$n = Base::a + Plain::y;",
            "$n = Derived<$d>::y - Derived<$d>::b;",
            "$n = inner::y + helper($e);",
            "#undef M\n#  define M $d - $d",
            "#  if M > $d\n$n = $e;\n#  elif defined(M) && $d % 2\n$n = $e;\n#else\n$n = $e;\n#endif",
            "/* $n = $d; */ // $n = $d;",
        ];
        let [own, other] = [(); 2].map(|()| self.one(&MEMBERS));
        let head = format!(
            "#undef M\n#undef F\n#define M $d + 1\n#define F(x) x * 2
             constexpr $t a = $d, b = $d; constexpr $t c = $d;
             struct Base {{ static constexpr int a = $d, b = $d; }};
             struct Plain : Base {{ {own} static constexpr long y = $e; }};
             template <int N> struct Sized {{ static constexpr int b = N; }};
             template <int N, int K = N + $d> struct Derived : Sized<K> {{ {other} static constexpr long y = $e + K; }};
             template <int N> constexpr int pad = $d; template <> constexpr int pad<2> = $d;
             template <int N> constexpr int pick() {{ return N; }} template <> constexpr int pick<3>() {{ return $d; }}
             namespace inner {{ constexpr $t $n = $d; constexpr long y = $e; }}
             constexpr $t helper($t $n) {{ return $e; }}
             long answer() {{ $t a = $d; $t b = $d; $t c = $d;\n"
        );
        let head = self.fill(&head, &FORMS, 1);
        head + &self.some(&BODY, &FORMS, 4) + &self.fill("return $e; }\n", &FORMS, 2)
    }

    fn python(&mut self) -> String {
        const FORMS: [&str; 19] = [
            "$n",
            "$d",
            "-$d",
            "$e + $e",
            "($e - $e)",
            "$e * $d",
            "$e // $d",
            "$e % $d",
            "($e // -$d)",
            "($e % -$d)",
            "($e) ** 2",
            "($e ^ $e & $e)",
            "($e < $e | $d)",
            "($e and $e or $e)",
            "(not $e)",
            "($e if $e in ($d, $d) else $e)",
            "($e, $e, $e)[-2]",
            "(*($e, $e), $e)[1:][1]",
            "max($e, $e)",
        ];
        const BODY: [&str; 11] = [
            "$n = $e",
            "$n: int = $e",
            "$n += $e",
            "$n, ($n, $n) = $e, ($e, $e)",
            "$n = $n = $e",
            "if $e:\n    $n = $e\nelif $e:\n    $n -= $e\nelse:\n    pass",
            "\"\"\"\n$n = $d\n\"\"\"",
            "def f($n, z=$e):\n    if $e:\n        return z\n    return $e\n$n = $d\n$n = f($e)",
            "def g(a, b, c):\n    $n = $e\n    return $e, $e\n$n, $n = g($e, c=$e, b=$e)",
            "class K:\n    a = $e\n    y = $e\n$n = K.y",
            "for z in range($d):\n    $n += z",
        ];
        let head = self.fill("a, b, c = $d, $d, $d\n", &FORMS, 0);
        head + &self.some(&BODY, &FORMS, 5)
            + &self.fill("def answer():\n    return $e\n", &FORMS, 2)
    }
}

fn output(command: &mut Command) -> String {
    let output = command.output().expect("the program is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// `answers` has a line for each program.
fn compare(programs: &[String], answers: &str, language: Language) {
    let (reader, mut agreed) = (Reader::new(), 0);
    assert_eq!(answers.lines().count(), programs.len());
    for (program, answer) in programs.iter().zip(answers.lines()) {
        let mut context = reader.context().unwrap();
        context.load("program", program, Some(language)).unwrap();
        if let Ok(Value::Int(value)) = context.value("answer()") {
            assert_eq!(value.to_string(), answer, "\n{program}");
            agreed += 1;
        }
    }
    println!("{agreed} of {} agree, and the rest are refused", programs.len());
    assert!(agreed > programs.len() * 3 / 4);
}

fn written(folder: &Path, name: &str, text: &str) -> std::path::PathBuf {
    fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

#[test]
#[ignore = "needs g++"]
fn cpp_has_the_values_that_the_compiler_gives() {
    let (mut writer, folder) = (Writer(Rng::with_seed(1)), tempfile::tempdir().unwrap());
    let programs: Vec<_> = (0..PROGRAMS).map(|_| writer.cpp()).collect();
    let (mut text, mut calls) =
        (String::from("#include <cstdint>\n#include <cstdio>\n"), String::new());
    for (number, program) in programs.iter().enumerate() {
        text += &format!("namespace p{number} {{\n{program}}}\n");
        calls += &format!("printf(\"%ld\\n\", p{number}::answer());\n");
    }
    let source = written(folder.path(), "all.cpp", &format!("{text}int main() {{ {calls} }}"));
    let binary = folder.path().join("all");
    output(
        Command::new("g++")
            .args(["-std=c++20", "-w", "-fpermissive", "-o"])
            .args([&binary, &source]),
    );
    compare(&programs, &output(&mut Command::new(binary)), Language::Cpp);
}

#[test]
#[ignore = "needs python3"]
fn python_has_the_values_that_the_interpreter_gives() {
    let (mut writer, folder) = (Writer(Rng::with_seed(2)), tempfile::tempdir().unwrap());
    let programs: Vec<_> = (0..PROGRAMS).map(|_| writer.python()).collect();
    let text: String =
        programs.iter().map(|program| format!("{program}print(int(answer()))\n")).collect();
    let answers = output(Command::new("python3").arg(written(folder.path(), "all.py", &text)));
    compare(&programs, &answers, Language::Python);
}
