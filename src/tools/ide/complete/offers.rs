//! The offers of names, kinds, functions, keywords and choices.

use super::{Cursor, Offer, Sort};
use crate::language::library;
use crate::language::value::{Build, Field, Function, Kind, Type};
use crate::tools::ide::meaning::Meaning;
use crate::tools::ide::{Role, Sketch, describe};
use rustc_hash::FxHashSet;
use std::sync::Arc;

const STATEMENTS: [&str; 10] = [
    "let ${1:name} = $0",
    "var ${1:name} = $0",
    "param ${1:name} = ${2:1}",
    "fn ${1:name}($2) {\n\t$0\n}",
    "for ${1:i} in ${2:0..10} {\n\t$0\n}",
    "while ${1:condition} {\n\t$0\n}",
    "import \"$1\"",
    "return",
    "break",
    "continue",
];

impl Offer {
    pub(super) fn new(label: impl Into<String>, sort: Sort, tier: u8) -> Self {
        let label = label.into();
        Self { plain: label.clone(), label, sort, detail: String::new(), doc: String::new(), snippet: None, tier }
    }

    pub(super) fn about(self, meaning: &Meaning) -> Self {
        Self { detail: meaning.heading(), doc: meaning.text(), ..self }
    }

    /// With brackets after it, and the cursor between them if `takes_more`.
    fn called(self, takes_more: bool) -> Self {
        Self { snippet: Some(format!("{}({})", self.label, if takes_more { "$1" } else { "" })), ..self }
    }

    pub(super) fn of_function(function: &'static Function, is_method: bool, tier: u8) -> Self {
        let offer = Self::new(function.name, Sort::Function, tier).about(&Meaning::Function(function));
        offer.called(function.parameters.len() > usize::from(is_method))
    }

    pub(super) fn of_definition(home: &Arc<Sketch>, index: usize, is_method: bool, tier: u8) -> Self {
        let definition = &home.definitions[index];
        let offer = Self::new(home.text(definition.word), Sort::Defined(definition.role), tier);
        let offer = offer.about(&Meaning::Defined(home.clone(), index));
        match home.parameters_of(index).filter(|_| is_method || definition.role == Role::Fn) {
            Some(parameters) => offer.called(home.levels[parameters].entries.len() > usize::from(is_method)),
            None => offer,
        }
    }

    fn of_keyword(word: &str, tier: u8) -> Self {
        Self { doc: describe::keyword(word).unwrap_or_default(), ..Self::new(word, Sort::Keyword, tier) }
    }

    fn of_kind(kind: &'static Kind, tier: u8) -> Self {
        let required = kind.fields.iter().filter(|field| field.is_required());
        let fields: Vec<String> = required.zip(1..).map(|(field, stop)| field_snippet(field, stop)).collect();
        let snippet = match kind.name {
            name if kind.holds_statements() => format!("{name} {{\n\t$0\n}}"),
            name if fields.is_empty() => format!("{name} {{ $0 }}"),
            name => format!("{name} {{ {}$0 }}", fields.join(", ")),
        };
        Self { snippet: Some(snippet), ..Self::new(kind.name, Sort::Kind, tier).about(&Meaning::Kind(kind)) }
    }
}

/// A field with its default or an example to type over. `stop` numbers that place.
pub fn field_snippet(field: &Field, stop: usize) -> String {
    let value = match field.ty {
        Type::Choice(choices) => format!("\"${{{stop}|{}|}}\"", choices.join(",")),
        Type::Text => format!("\"${stop}\""),
        // It must differ from `to`, which gets the type's example.
        _ if field.name == "from" => format!("${{{stop}:[0, 0, 0]}}"),
        Type::Material | Type::Function | Type::List | Type::Any => format!("${stop}"),
        ty => format!("${{{stop}:{}}}", field.preset.value().map_or_else(|| ty.example(), |value| value.show())),
    };
    format!("{}: {value}", field.name)
}

impl Cursor<'_> {
    pub(super) fn choices(&mut self, field: &Field, quote: &str) {
        let Type::Choice(choices) = field.ty else { return };
        let offer = |choice| Offer {
            doc: describe::field(field),
            ..Offer::new(format!("{quote}{choice}{quote}"), Sort::Choice, 0)
        };
        self.offers.extend(choices.iter().map(offer));
    }

    /// The names of the script and its imports that can be seen from here.
    pub(super) fn own_names(&mut self, is_wanted: impl Fn(&Sketch, usize) -> bool, as_methods: bool) {
        let sketch = self.sketch;
        let mut visible = Vec::new();
        for seen in sketch.sight.everything(self.replaced.start).iter().filter(|seen| !seen.is_out_of_reach) {
            let word = sketch.word_of(seen.span);
            if let Some(index) = sketch.defined_by(word) {
                visible.push((sketch.clone(), index));
            } else if let Some(file) = sketch.imported(self.files, word) {
                visible.extend(file.exports().map(|index| (file.clone(), index)));
            }
        }
        let mut names = FxHashSet::default();
        for (home, index) in visible.iter().filter(|(home, index)| is_wanted(home, *index)) {
            if names.insert(home.text(home.definitions[*index].word)) {
                self.offers.push(Offer::of_definition(home, *index, as_methods, 2));
            }
        }
    }

    /// Those that suit the `wanted` field come first.
    pub(super) fn predefined(&mut self, is_statement: bool, wanted: Option<&Field>) {
        let own = self.offers.iter().filter(|offer| matches!(offer.sort, Sort::Defined(_)));
        let (fns, values): (Vec<_>, Vec<_>) = own.partition(|offer| offer.sort == Sort::Defined(Role::Fn));
        let is_among = |offers: &[&Offer], name: &str| offers.iter().any(|offer| offer.label == name);
        let (ty, mut offers) = (wanted.map(|field| field.ty), Vec::new());
        for kind in library::kinds() {
            let tier = match (ty, matches!(kind.build, Build::Material(_) | Build::Record)) {
                (Some(Type::Material), true) if kind.name != "record" => 1,
                (None, false) if is_statement => 2,
                (None | Some(Type::Any | Type::List), _) => 4,
                _ => 6,
            };
            offers.push(Offer::of_kind(kind, tier));
        }
        let wants_color = matches!(ty, Some(Type::Color));
        for constant in
            library::CONSTANTS.iter().filter(|one| !is_among(&fns, one.name) && !is_among(&values, one.name))
        {
            let is_color = matches!(constant.meaning, library::Meaning::Srgb(_));
            let (sort, tier) =
                if is_color { (Sort::Color, if wants_color { 3 } else { 5 }) } else { (Sort::Constant, 5) };
            offers.push(Offer::new(constant.name, sort, tier).about(&Meaning::Constant(constant)));
        }
        for (group, functions) in library::FUNCTIONS {
            let tier = if wants_color && matches!(*group, "Colour" | "Patterns") { 3 } else { 5 };
            let unhidden = functions.iter().filter(|function| !is_among(&fns, function.name));
            offers.extend(unhidden.map(|function| Offer::of_function(function, false, tier)));
        }
        self.offers.extend(offers);
    }

    pub(super) fn keywords(&mut self, is_statement: bool, wanted: Option<&Field>) {
        for snippet in STATEMENTS.into_iter().filter(|_| is_statement).chain(["if ${1:condition} {\n\t$0\n}"]) {
            let offer =
                Offer::of_keyword(snippet.split(' ').next().unwrap_or(snippet), if is_statement { 3 } else { 5 });
            self.offers.push(Offer { snippet: Some(snippet.into()), ..offer });
        }
        let tier = if wanted.is_some_and(|field| matches!(field.ty, Type::Bool)) { 0 } else { 5 };
        self.offers.extend(["true", "false"].map(|word| Offer::of_keyword(word, tier)));
    }

    /// The keywords that may follow a value which ends with this word.
    pub(super) fn joining_keywords(&mut self, word: usize) {
        let sketch = self.sketch;
        let words: &[&str] = match (sketch.text(sketch.entry_of(word).start), sketch.text(word)) {
            _ if sketch.levels[self.level].bracket == '[' => &["for", "in", "if"],
            (_, "}") => &["else"],
            ("for" | "param", _) => &["in"],
            ("import", _) => &["as"],
            _ => &[],
        };
        self.offers.extend(words.iter().map(|word| Offer::of_keyword(word, 0)));
    }
}
