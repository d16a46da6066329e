use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Valid bash, with the programs that it runs outside any substitution.
const VALID: &[(&str, &str)] = &[
    ("a <<A <<B\none\nA\ntwo\nB\nb", "a b"),
    ("a <<E; b\ntext\nE\nc", "a b c"),
    ("a <<E & b\ntext\nE", "a b"),
    ("a <<E >out | b && c\ntext\nE\n", "a b c"),
    ("a <<E\nE and more\n  E\nE\nb", "a b"),
    ("a <<E\nnever closed", "a"),
    ("a <<E\nan odd ` and $( too\nE\nb", "a b"),
    ("a <<-\"E F\"\n\ttext\n\tE F\nb", "a b"),
    ("<<E a\ntext\nE", "a"),
    ("(a <<E) | b\ntext\nE", "a b"),
    ("a \"$(b <<'E'\nit's :)\nE\n)\"; c", "a c"),
    ("a $(b <<E\ntext\nE); c", "a c"),
    ("while a; do b; done <<E | c\ntext\nE", "a b c"),
    ("for x in 1; do a; done <<< text", "a"),
    ("a >out <<< text 3<> file", "a"),
    ("a\n\\b", "a b"),
    ("f() while a; do b; done {log}>out; coproc { c; }", "a b c"),
    ("(a) \\", "a"),
    ("a == b; c =~ d; e $ \"$\" f#g", "a c e"),
    ("a `b` `c` ${d:-e f} ${#g[@]} ${!h} $((16#ff))", "a"),
    ("[ a \\( b \\) ] && [[ c =~ ^(d|e)#$ ]] && f", "[ f"),
    ("for x do a; done; for x in; do b; done", "a b"),
    ("for ((;;)); do a; done; ((b++)); ((c); d)", "a c d"),
    ("! { a; } && time -p (b) || ! ! c", "a b c"),
    ("if a; then b; elif c; then d; else e; fi", "a b c d e"),
    ("{ if a; then (b) fi }", "a b"),
    ("case x in (a|b) c;; d) ;& *) e; esac; f", "c e f"),
    ("case x in esac; a $(case y in b) c;; esac)", "a"),
    ("f() { a; }; function g { b; }; function h() (c)", "a b c"),
    ("f()\n{\n a &\n}\n", "a"),
    ("x=(1\n2) y[0]+=3 a; declare -a z=(4)", "a declare"),
    ("a &&\n# why\n b |\n c", "a b c"),
    ("a if then done }; b\r\nc\r\n", "a b c"),
    ("a <(b) 2> >(c) &>> log", "a"),
];

fn words(simple: &Simple) -> Vec<String> {
    simple.words.iter().filter_map(Word::literal).collect()
}

#[test]
fn valid_scripts_yield_their_commands() {
    for (source, expected) in VALID {
        let script = parse(source).unwrap_or_else(|error| panic!("{source:?}: {error}"));
        let commands = script.simple_commands();
        let programs: Vec<_> = commands.iter().map(|c| words(c).remove(0)).collect();
        assert_eq!(programs.join(" "), *expected, "{source:?}");
    }
}

#[test]
fn invalid_scripts_are_refused() {
    let scripts = [
        "a 'b",
        "a \"b",
        "a $(b",
        "a `b",
        "a ${b",
        "a &&",
        "| a",
        "a; ; b",
        "a >",
        "(a",
        "a)",
        "a (b)",
        "if a; fi",
        "{ a }",
        "done",
        "(a) b",
        "while a; done",
        "[[ a",
        "a;; b",
    ];
    for source in scripts {
        assert!(parse(source).is_err(), "{source:?}");
    }
}

#[test]
fn the_common_forms_of_zsh_are_read_on_request() {
    for (source, expected) in [
        ("for f (x y) a $f; b", "a b"),
        ("for f (x y) for g (z) a | b\nc", "a b c"),
        ("for f (x y); do a; done", "a"),
        ("for f in x y; { a; b }", "a b"),
        ("{ a x/*.ts(N.) } 2>/dev/null", "a"),
        ("a &| b", "a b"),
    ] {
        assert!(parse(source).is_err(), "{source:?}");
        let script = parse_with_zsh(source).unwrap_or_else(|error| panic!("{source:?}: {error}"));
        let commands = script.simple_commands();
        let programs: Vec<_> = commands.iter().map(|c| words(c).remove(0)).collect();
        assert_eq!(programs.join(" "), expected, "{source:?}");
    }
}

#[test]
fn joints_are_kept() {
    for source in ["a && ! b | c || d & e", "a && ! (b) | c || d & e"] {
        let script = parse(source).unwrap();
        let shape = |p: &Pipeline| (p.joint, p.negated, p.commands.len());
        let first: Vec<_> = script.lists[0].pipelines.iter().map(shape).collect();
        let expected = [
            (Joint::First, false, 1),
            (Joint::And, true, 2),
            (Joint::Or, false, 1),
        ];
        assert_eq!(first, expected);
        assert!(script.lists[0].background && !script.lists[1].background);
    }
}

#[test]
fn words_keep_their_range_and_lose_their_quotes() {
    let source = "if é; then X=1 a 'b c'\\ d >out $'\\x41\\n' \"e\\\"\"; fi";
    let script = parse(source).unwrap();
    let simple = script.simple_commands()[1];
    assert_eq!(words(simple), ["a", "b c d", "A\n", "e\""]);
    assert_eq!(&source[simple.words[1].range.clone()], "'b c'\\ d");
}

#[test]
fn depth_and_length_are_limited() {
    for (open, close) in [
        ("( ", " )"),
        ("$(", ")"),
        ("{ ", "; }"),
        ("\"${x:-", "}\""),
        ("$((", "))"),
    ] {
        let nest = |levels: usize| format!("{}a{}", open.repeat(levels), close.repeat(levels));
        assert!(parse(&nest(MAX_DEPTH)).is_ok(), "{open}");
        assert_eq!(parse(&nest(10_000)), Err(ParseError::TooDeep), "{open}");
    }
    assert_eq!(parse(&"a".repeat(MAX_LENGTH + 1)), Err(ParseError::TooLong));
    for unit in ["a;", "$(a)", "`a`"] {
        assert_eq!(
            parse(&unit.repeat(MAX_COMMANDS + 1)),
            Err(ParseError::TooMany)
        );
    }
    let chain = parse(&format!("(a{})", " && a".repeat(5_000))).unwrap();
    assert_eq!(chain.simple_commands().len(), 5_001);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gets_an_answer(
        source in r#"(if |then |fi|for |do |done|case |in |esac|<<|[ \n;&|(){}<>$`'"\\#=!é\[\]a1]){0,24}"#
    ) {
        for simple in parse_with_zsh(&source).unwrap_or_default().simple_commands() {
            prop_assert!(simple.words.iter().all(|word| source.get(word.range.clone()).is_some()));
        }
    }

    #[test]
    fn quoted_words_come_back(original in prop::collection::vec("[ -~é\n]{0,8}", 1..5)) {
        let quoted = shlex::try_join(original.iter().map(String::as_str)).unwrap();
        let script = parse(&format!("a {quoted}")).unwrap();
        prop_assert_eq!(&words(script.simple_commands()[0])[1..], original);
    }
}
