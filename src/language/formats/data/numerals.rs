//! Numbers as tables hold them: with a decimal point or a decimal comma, and perhaps with their thousands set off.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

/// A code such as `007` is none.
pub fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    let unsigned = cell.strip_prefix(['-', '+', '\u{2212}']).unwrap_or(cell);
    if !matches!(unsigned.as_bytes(), [b'0'..=b'9' | b'.' | b',', ..])
        || matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..])
    {
        return None;
    }
    let plain = unsigned.parse().ok().filter(|_| decimal == Decimal::Point || !unsigned.contains('.'));
    let size: f64 = plain.or_else(|| respelt(unsigned, decimal)?.parse().ok())?;
    size.is_finite().then_some(if cell.starts_with(['-', '\u{2212}']) { -size } else { size })
}

pub fn is_numeral(cell: &str) -> bool {
    parse(cell, Decimal::Point).or_else(|| parse(cell, Decimal::Comma)).is_some()
}

fn respelt(unsigned: &str, decimal: Decimal) -> Option<String> {
    let [mark, other] = if decimal == Decimal::Point { ['.', ','] } else { [',', '.'] };
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
    let groups: Vec<&str> = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_grouped =
        (1..=3).contains(&groups[0].len()) && groups[0] != "0" && groups[1..].iter().all(|it| it.len() == 3);
    (groups.len() == 1 || is_grouped).then(|| format!("{}.{fraction}", groups.concat()))
}
