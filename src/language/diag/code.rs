macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        /// The kind of a mistake. Tools rely on the names, so a name is never changed or used again.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($variant),*
        }

        impl Code {
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }
    };
}

codes! {
    StrayCharacter "stray-character",
    Unclosed "unclosed",
    StrayBracket "stray-bracket",
    MissingComma "missing-comma",
    BadLiteral "bad-literal",
    OtherLanguage "other-language",
    Syntax "syntax",
    Misplaced "misplaced",
    UnknownName "unknown-name",
    UnknownKind "unknown-kind",
    UnknownField "unknown-field",
    MissingField "missing-field",
    Repeated "repeated",
    FixedName "fixed-name",
    TooEarly "too-early",
    Arguments "arguments",
    WrongType "wrong-type",
    OutOfRange "out-of-range",
    AngleUnit "angle-unit",
    ListMismatch "list-mismatch",
    NotFinite "not-finite",
    BadIndex "bad-index",
    DroppedValue "dropped-value",
    Assertion "assertion",
    BadCamera "bad-camera",
    BadShape "bad-shape",
    MissingGlyph "missing-glyph",
    NotCompilable "not-compilable",
    Unreadable "unreadable",
    ImportCycle "import-cycle",
    Limit "limit",
    BadSet "bad-set",
    Unused "unused",
    ColorInBytes "color-in-bytes",
    NothingInView "nothing-in-view",
    HiddenLight "hidden-light",
    Usage "usage",
    Unwritable "unwritable",
    Mismatch "mismatch",
    Scheduler "scheduler",
    Internal "internal",
}
