//! Dates in made-up calendars, in the real one, and in the files of calendar plugins.

use serde_json::json;

use crate::support::*;

const SEASONS: &str = "months: [{name: Thaw, days: 4}, {name: Sowing, days: 4}]\n";
const WEEK: &str = "weekdays: [Ash, Birch, Cedar]\n";

fn with_calendar(properties: &str) -> Table {
    Table::with(&[("canon/calendar.md", &format!("---\n{properties}\n---\n"))])
}

#[track_caller]
fn check_dates(table: &Table, dates: &[(i64, &str)]) {
    for (day, date) in dates {
        let time = json!({"current_day": day, "current_time": "morning", "session": 1});
        table.write("canon/temporal-index.json", time.to_string());
        has(&table.text("status"), &[&format!("Day {day} ({date})")]);
    }
}

#[track_caller]
fn check_calendar(properties: &str, dates: &[(i64, &str)]) {
    let table = with_calendar(properties);
    check_dates(&table, dates);
    lacks(&table.text("check"), &["bad-calendar"]);
}

#[test]
fn the_real_calendar_is_known_by_name_and_by_its_months() {
    let dates =
        [(1, "Friday, 29 February 1924"), (2, "Saturday, 1 March 1924"), (36_501, "Sunday, 4 February 2024")];
    for day_one in [
        "1924-02-29",
        "Feb 29th, 1924",
        "29.2.1924",
        "Friday 29 February 1924",
        "{day: 29, month: 2, year: 1924}",
    ] {
        check_calendar(&format!("Calendar: Gregorian\nday_one: {day_one}"), &dates);
    }
    let months = "months: {January: 31, February: 28, March: 31, April: 30, May: 31, June: 30, July: 31, August: 31, \
        September: 30, October: 31, November: 30, December: 31}\n";
    let week = "weekdays: Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday\n";
    check_calendar(&format!("{months}{week}day_one: 29 February 1924"), &dates);
    check_calendar(&format!("calendar: gregorian\n{week}day_one: 29 February 1924"), &dates);
    check_calendar(&format!("{months}day_one: 28 February 1900"), &[(2, "1 March 1900")]);
    check_calendar(&format!("{months}leap_days: []\nday_one: 28 February 1924"), &[(2, "1 March 1924")]);
    check_calendar(&format!("{months}day_one: 29 February"), &[(1, "29 February"), (2, "1 March")]);
    check_calendar("calendar: julian\nday_one: March 15, 44 BC", &[(1, "Wednesday, 15 March 44 BC")]);
}

#[test]
fn leap_days_and_leap_months_fall_in_their_years() {
    let rule = "leap_days: [{month: Thaw, every: 4, except: 100, unless: 400}]\n";
    for (year, next_day) in [(4, "5 Thaw 4"), (5, "1 Sowing 5"), (100, "1 Sowing 100"), (400, "5 Thaw 400")] {
        check_calendar(&format!("{SEASONS}{rule}day_one: 4 Thaw {year}"), &[(2, next_day)]);
    }
    check_calendar(
        &format!(
            "{SEASONS}{WEEK}leap_days: {{name: Bonfire, month: Thaw, after: 2, every: 2, outside_week: true}}\nday_one: Ash, 2 Thaw 2"
        ),
        &[(2, "Bonfire 2"), (3, "Birch, 3 Thaw 2"), (11, "Ash, 3 Thaw 3")],
    );
    check_calendar(
        "months: [{name: Thaw, days: 2}, {name: Drift, days: 2, every: 3, offset: 1}]\nday_one: 1 Thaw 3",
        &[(3, "1 Thaw 4"), (5, "1 Drift 4"), (7, "1 Thaw 5"), (36_501, "1 Drift 13690")],
    );
}

#[test]
fn feast_days_have_no_weekday_and_empty_months_no_days() {
    let months = "months: [{name: Thaw, days: 4}, {name: Void, days: 0}, {name: Feast, days: 1, intercalary: true}, {name: Sowing, days: 4}]\n";
    check_calendar(
        &format!("{months}{WEEK}day_one: Cedar 4 Thaw 10"),
        &[(2, "Feast 10"), (3, "Ash, 1 Sowing 10")],
    );
    check_calendar(&format!("{months}day_one: Feast 10"), &[(2, "1 Sowing 10")]);
    check_calendar(&format!("{SEASONS}{WEEK}week_restarts: true\nday_one: 4 Thaw"), &[(2, "Ash, 1 Sowing")]);
}

#[test]
fn years_before_zero_count_up() {
    check_calendar(&format!("{SEASONS}day_one: 1 Thaw -1"), &[(1, "1 Thaw -1"), (9, "1 Thaw 0")]);
    check_calendar(
        &format!("{SEASONS}year_zero: no\nday_one: -1-01-01"),
        &[(1, "1 Thaw -1"), (9, "1 Thaw 1")],
    );
    let eras = "era: AF\nera_before: BF\nyear_zero: false\n";
    check_calendar(
        &format!("{SEASONS}{eras}day_one: 1 Thaw 2 BF"),
        &[(9, "1 Thaw 1 BF"), (17, "1 Thaw 1 AF")],
    );
}

#[test]
fn a_plugin_s_own_file_is_read() {
    let months = json!([
        {"name": "Thaw", "type": "month", "length": 4, "interval": 1, "offset": 0},
        {"name": "Feast", "type": "intercalary", "length": 1, "interval": 1, "offset": 0},
        {"name": "Sowing", "type": "month", "length": 4, "interval": 1, "offset": 0},
    ]);
    // Year 1 begins on Birch, and each has eight weekdays, so year 4 does too.
    let dates = [(1, "Birch, 4 Thaw 4"), (2, "Feast 4"), (3, "Bonfire 4"), (4, "Cedar, 1 Sowing 4")];
    let calendar = json!({"id": "b", "name": "Fen", "current": {"year": 4, "month": 0, "day": 4}, "static": {
        "firstWeekDay": 1, "overflow": true, "months": months,
        "weekdays": [{"name": "Ash"}, {"name": "Birch"}, {"name": "Cedar"}],
        "leapDays": [{"name": "Bonfire", "timespan": 1, "intercalary": true, "offset": 0,
            "interval": [{"interval": 100, "exclusive": true}, {"interval": 4}]}],
    }});
    let data =
        json!({"defaultCalendar": "b", "calendars": [{"id": "a", "name": "Moon"}, calendar]}).to_string();
    for table in [Table::with(&[]), with_calendar("calendar: fen")] {
        table.write(".obsidian/plugins/calendarium/data.json", &data);
        check_dates(&table, &dates);
        has(&table.text("check"), &["set `day_one`"]);
    }

    let export = json!({"name": "Fen", "dynamic_data": {"year": 9, "timespan": 0, "day": 1}, "static_data": {"year_data": {
        "first_day": 2, "overflow": true, "global_week": ["Ash", "Birch", "Cedar"], "timespans": months,
        "leap_days": [{"name": "Bonfire", "timespan": 1, "intercalary": true, "not_numbered": true, "day": 1,
            "interval": "!100,4", "offset": 0}],
    }}});
    let table = with_calendar("calendar: Fen.json\nday_one: 4 Thaw 4");
    table.write("canon/Fen.json", export.to_string());
    check_dates(&table, &dates);
    lacks(&table.text("check"), &["bad-calendar"]);
}

#[test]
fn check_names_what_is_wrong_and_no_wrong_date_is_shown() {
    for (properties, cause) in [
        (format!("{SEASONS}day_one: 5 Thaw 3"), "there is no 5 Thaw in 3"),
        (format!("{SEASONS}day_one: 1 Frost 3"), "no month is named `frost`"),
        (format!("{SEASONS}day_one: 3-7-1"), "there is no month 7"),
        (format!("{SEASONS}{WEEK}day_one: {{weekday: Oak}}"), "no weekday is named `Oak`"),
        (format!("{SEASONS}year_zero: false\nday_one: 1 Thaw 0"), "no year 0"),
        (format!("{SEASONS}leap_days: [{{month: Thaw, every: 0}}]"), "which years are leap years"),
        ("months: [{name: Thaw, days: many}]".to_owned(), "`days` of `Thaw`"),
        ("calendar: gregorian\nday_one: 1900-02-29".to_owned(), "there is no 29 February in 1900"),
        ("calendar: martian".to_owned(), "`martian` is no known calendar"),
        ("calendar: ../other.json".to_owned(), "no public file"),
    ] {
        let table = with_calendar(&properties);
        has(&table.text("check"), &["bad-calendar", cause]);
        lacks(&table.text("status"), &["Day 1 ("]);
    }
    has(&with_calendar(&format!("{SEASONS}moons: 2")).text("check"), &["`moons` means nothing"]);
    has(&with_calendar("months: [{name: Thaw, days: 3, evry: 2}]").text("check"), &["`evry` means nothing"]);
    has(
        &with_calendar("calendar: gregorian\nday_one: Monday 29 February 1924").text("check"),
        &["is a Friday"],
    );
    lacks(&with_calendar("host: Sam").text("check"), &["bad-calendar"]);
}
