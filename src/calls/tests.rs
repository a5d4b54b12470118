use super::answer::{self, Event};
use super::*;

fn written(text: &str) -> String {
    script::parse(text).unwrap()[0].to_string()
}

fn refusal(text: &str) -> String {
    script::parse(text).unwrap_err().to_string()
}

#[test]
fn a_statement_reads_the_same_however_it_is_typed() {
    for typed in ["q = Queue([1, 'a'],None)", ">>> q=new Queue( [1,\"a\",], null );  # mine"] {
        assert_eq!(written(typed), "q = Queue([1, \"a\"], None)");
    }
    assert_eq!(written("f((1,), (2), {}, set(), -0x10)"), "f((1,), 2, {}, set(), -16)");
}

#[test]
fn a_malformed_script_gets_its_line_and_cause() {
    assert!(refusal("f(1)\n\nf([1)").starts_with("line 3: "));
    assert!(refusal("f(1).g()").contains("give its result a name"));
    assert!(refusal("f(\"open)").contains("line 1: "));
    assert!(refusal(&format!("f({}", "[".repeat(100_000))).contains("100"));
}

#[test]
fn a_call_has_to_fit_the_declared_types() {
    let kind = Type::List(Type::integer(8, false).into());
    let (name, spelling) = ("bytes".into(), String::new());
    let parameter = Parameter { name, kind, spelling, is_changeable: false, is_optional: false };
    let function = Function::new(Role::Function, "", "sum");
    let functions = vec![Function { parameters: vec![parameter], ..function }];
    let interface = Interface { is_typed: true, functions, ..Interface::default() };
    let cause = |script: &str| interface.calls(script.as_bytes()).err().map(|it| it.cause);
    assert_eq!(cause("sum([0, 255])"), None);
    for script in ["sum([256])", "sum(1)", "sum()", "sum([\"1\"])"] {
        assert!(cause(script).unwrap().contains("do not fit"), "{script}");
    }
    assert!(cause("sum(all)").unwrap().contains("no earlier line gives `all`"));
}

#[test]
fn an_answer_has_its_sets_in_order_and_its_effects_by_line() {
    let entries = answer::parse(b"{3, 1}\nraises java.lang.Error\nprints 'a'  # line 2\n").unwrap();
    assert_eq!(entries[1].event, Event::Raises(vec!["Error".into()]));
    assert_eq!(answer::write(&entries), b"{1, 3}\nraises Error\nprints \"a\"  # line 2\n");
    assert!(answer::parse(b"prints 'a'").unwrap_err().cause.contains("# line 1"));
}
