use super::*;

/// The slips that the first output shows, if the suite admits them, and the advice on them.
fn judged(suite: &[(&str, &str)], output: &str) -> Option<(String, Vec<String>)> {
    let strict = Comparison::new(Compare::Lines, 1);
    let suite =
        Vec::from_iter(suite.iter().map(|(input, answer)| (input.as_bytes(), answer.as_bytes())));
    let (expected, actual) = (suite[0].1, output.as_bytes());
    fit(&strict, expected, actual).into_iter().find_map(|slips| {
        let lenient = slips.iter().try_fold(Lenient::new(&strict), |it, slip| it.and(slip))?;
        let what = Vec::from_iter(slips.iter().map(Slip::what)).join(" and ");
        lenient.is_admitted(&suite).then(|| (what, lenient.advice(&suite, expected, actual)))
    })
}

const SUMS: [(&str, &str); 3] = [("1 2\n", "3\n"), ("10 20\n", "30\n"), ("-1 -2\n", "-3\n")];

#[test]
fn slips_of_form_are_named_with_a_setting_that_accepts_them() {
    let words = [("4\n", "Yes 2 2\n"), ("5\n", "No\n"), ("22\n", "Yes 2 11\n")];
    for (suite, output, what, key) in [
        (&SUMS, "3 \n", "white space at the end of a line", "compare = \"tokens\""),
        (&SUMS, "Enter two numbers: 3\n", "extra text such as", "ignore = ["),
        (&SUMS, "Welcome!\n3\n", "extra text such as", "ignore = ["),
        (&words, "YES 2 2\n", "letter case", "ignore-case = true"),
        (&words, "Yes\n2\n2\n", "", "compare = \"tokens\""),
    ] {
        let (told, advice) = judged(suite, output).expect(output);
        assert!(told.starts_with(what), "{told}");
        assert!(
            matches!(&advice[..], [one] if one.starts_with(key) && !one.contains('\n')),
            "{advice:?}"
        );
    }
}

#[test]
fn trailing_blanks_are_a_slip_where_empty_lines_count() {
    let rows = [("1\n", "a\n\n\n"), ("2\n", "a\n"), ("3\n", "\na\n")];
    assert_eq!(judged(&rows, "a \n \n \n").unwrap().0, "white space at the end of a line");
    assert_eq!(judged(&rows, "a \n"), None);
}

#[test]
fn a_label_in_other_words_is_one_slip() {
    let sums = [("1 2\n", "Sum: 3\n"), ("10 20\n", "Sum: 30\n"), ("-1 -2\n", "Sum: -3\n")];
    let (told, _) = judged(&sums, "The sum is 3\n").unwrap();
    assert_eq!(told, "having `The sum is` in place of `Sum:`");
    assert_eq!(judged(&sums, "The sum is -3\n"), None);
}

#[test]
fn nothing_is_form_that_tells_answers_apart() {
    let verdicts =
        [("7\n", "7 is prime\n"), ("8\n", "8 is not prime\n"), ("9\n", "9 is not prime\n")];
    let capitals = [("ab\n", "AB\n"), ("cd e\n", "CD E\n"), ("f\n", "F\n")];
    let signs = [("1 2\n", "1 < 2\n"), ("3 2\n", "3 > 2\n"), ("4 4\n", "4 = 4\n")];
    for (suite, output) in [
        (&SUMS, "-3\n"),
        (&SUMS, "0\n"),
        (&SUMS, "4\n"),
        (&SUMS, "1 2\n"),
        (&verdicts, "7\n"),
        (&verdicts, "7 is not prime\n"),
        (&capitals, "ab\n"),
        (&signs, "1 > 2\n"),
        (&[("a\n", "a!\n"), ("b\n", "a\n"), ("c\n", "c\n")], "a\n"),
    ] {
        assert_eq!(judged(suite, output), None, "{output}");
    }
}

#[test]
fn rounding_and_a_decimal_comma_are_slips_that_no_setting_accepts_safely() {
    let means = [("1 2 2\n", "1.67\n"), ("1 4\n", "2.50\n"), ("900 1000\n", "950.00\n")];
    for output in ["1.66\n", "1.6666667\n", "1,67\n"] {
        assert_eq!(judged(&means, output).expect(output).1, [""; 0]);
    }
    assert_eq!(judged(&means, "1.5\n"), None);
}
