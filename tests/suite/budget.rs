//! The budget is a true ceiling, by a real o200k tokenizer.

use std::sync::LazyLock;

use proptest::prelude::*;

use crate::support::*;

static O200K: LazyLock<tiktoken_rs::CoreBPE> = LazyLock::new(|| tiktoken_rs::o200k_base().unwrap());

fn real_token_count(text: &str) -> usize {
    O200K.encode_ordinary(text).len()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn our_count_equals_the_real_tokenizers(text in "([a-zA-Z]{1,9}|[ \n\t\r]{1,3}|[0-9]{1,5}|'[sSt]|'ll|[-*/.,→█░·]{1,4}|[а-яА-Я]{1,8}|[一-龥ぁ-ん가-힣]{1,5}|e\u{301}|🐟){0,30}") {
        prop_assert_eq!(palimpsest::internals::count_tokens(&text), real_token_count(&text), "{:?}", text);
    }
}

#[test]
fn text_in_any_script_fills_the_budget_and_never_exceeds_it() {
    let samples = [
        "The lamplighter of Xyr'qoth counted the boats twice, and then went home to his supper.",
        "Фонарщик дважды пересчитал лодки и пошёл домой ужинать.",
        "灯夫把船数了两遍，然后回家吃晚饭。ランプ係は家に帰った。등대지기는 집에 갔다.",
        "[█████░░░] → [██░░░░] 🐟🕯️",
    ];
    for sample in samples {
        let table = Table::seagate();
        let paragraphs: Vec<String> =
            (0..120).map(|number| sample.replace(['.', '。', ']'], &format!(" {number}."))).collect();
        table.write("canon/npcs/lampman.md", format!("# Lampman\n\n{}", paragraphs.join("\n\n")));
        for budget in [120, 250, 700, 2000, 3000] {
            let context = table.vault.context("Lampman", budget).unwrap();
            assert_eq!(context.tokens, real_token_count(&context.text));
            assert!(
                context.tokens <= budget && context.tokens * 10 >= budget * 8,
                "{} of {budget}:\n{}",
                context.tokens,
                context.text
            );
        }
    }
}

#[test]
fn entries_shrink_before_they_are_dropped_and_explain_accounts_for_them() {
    let table = Table::seagate();
    let tight = table.vault.context("I ask the component dealer about the token", 520).unwrap();
    has(
        &tight.text,
        &["Day 5", "HP 16/18", "**Marlena**", "**Brass Courier Token**", "missing shipment", "left out"],
    );
    lacks(&tight.text, &["Feeds people"]);
    let roomy = table.vault.context("I ask the component dealer about the token", 9000).unwrap();
    let accounted: Vec<&str> =
        tight.included.iter().chain(&tight.omitted).map(|choice| choice.id.as_str()).collect();
    let is_filler = |why: &str| why.starts_with("a passage") || why.starts_with("linked from");
    for choice in roomy.included.iter().filter(|choice| !is_filler(&choice.why)) {
        assert!(accounted.contains(&choice.id.as_str()), "{choice:?}");
    }
    has(&table.text("context 'the token' --explain"), &["brass-courier-token: called up by \"the token\""]);
    has(table.refuses("context --budget 10", "budget-too-small").hint().unwrap(), &["at least"]);
}

#[test]
fn everyone_present_gets_a_card() {
    let table = Table::with(&[("pcs/hero.md", "---\nlocation: inn\n---"), ("places/inn.md", "")]);
    for number in 1..=9 {
        table.write(&format!("npcs/guest-{number}.md"), "---\nlocation: inn\ntemperament: cautious\n---");
    }
    let context = table.text("context");
    assert_eq!((context.matches("**guest-").count(), context.matches("Temperament").count()), (9, 9));
}
