//! The ways among names: definitions, references, renaming and the outline.

use super::requests::{Answer, Subject, refusal};
use gen_lsp_types::{self as lsp, DocumentHighlightKind, Location, SymbolKind};
use lsp_server::ErrorCode;
use rts::tools::ide::outline::Symbol;
use rts::tools::ide::{self, Place, Role};
use std::collections::HashMap;

fn location(subject: &Subject, place: &Place) -> Option<Location> {
    subject.documents.buffers.location(&place.source, place.span)
}

pub fn definition(subject: &Subject, params: lsp::DefinitionParams) -> Answer<Option<Location>> {
    let offset = subject.offset(params.text_document_position_params.position);
    Ok(ide::definition(&subject.files, &subject.sketch, offset).and_then(|place| location(subject, &place)))
}

pub fn references(subject: &Subject, params: lsp::ReferenceParams) -> Answer<Vec<Location>> {
    let offset = subject.offset(params.text_document_position_params.position);
    let mut uses = ide::rename::references(&subject.files, &subject.sketch, offset, true);
    uses.retain(|(_, defines)| params.context.include_declaration || !defines);
    Ok(uses.iter().filter_map(|(place, _)| location(subject, place)).collect())
}

pub fn highlights(subject: &Subject, params: lsp::DocumentHighlightParams) -> Answer<Vec<lsp::DocumentHighlight>> {
    let offset = subject.offset(params.text_document_position_params.position);
    let highlight = |(place, defines): (Place, bool)| lsp::DocumentHighlight {
        range: subject.range(place.span),
        kind: Some(if defines { DocumentHighlightKind::Write } else { DocumentHighlightKind::Read }),
    };
    Ok(ide::rename::references(&subject.files, &subject.sketch, offset, false).into_iter().map(highlight).collect())
}

pub fn prepare_rename(subject: &Subject, params: lsp::PrepareRenameParams) -> Answer<lsp::Range> {
    let offset = subject.offset(params.text_document_position_params.position);
    let name = ide::rename::renameable(&subject.files, &subject.sketch, offset);
    name.map(|span| subject.range(span)).map_err(|reason| refusal(ErrorCode::RequestFailed, reason))
}

pub fn rename(subject: &Subject, params: lsp::RenameParams) -> Answer<lsp::WorkspaceEdit> {
    let offset = subject.offset(params.text_document_position_params.position);
    let places = ide::rename::rename(&subject.files, &subject.sketch, offset, &params.new_name);
    let mut changes = HashMap::<_, Vec<_>>::new();
    for place in places.map_err(|reason| refusal(ErrorCode::RequestFailed, reason))? {
        if let Some(Location { uri, range }) = location(subject, &place) {
            changes.entry(uri).or_default().push(lsp::TextEdit { range, new_text: params.new_name.clone() });
        }
    }
    Ok(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() })
}

pub fn outline(subject: &Subject, _: lsp::DocumentSymbolParams) -> Answer<lsp::DocumentSymbolResponse> {
    let symbols = ide::outline::outline(&subject.sketch);
    Ok(match subject.client.takes_nested_symbols {
        true => nested(subject, symbols).into(),
        false => flat(subject, &symbols, None).into(),
    })
}

// The protocol's `deprecated` fields are themselves deprecated, but must be filled in.
#[expect(deprecated)]
fn nested(subject: &Subject, symbols: Vec<Symbol>) -> Vec<lsp::DocumentSymbol> {
    let convert = |symbol: Symbol| lsp::DocumentSymbol {
        kind: icon(&symbol),
        name: symbol.name,
        detail: Some(symbol.detail),
        tags: None,
        deprecated: None,
        range: subject.range(symbol.span),
        selection_range: subject.range(symbol.name_span),
        children: Some(nested(subject, symbol.children)),
    };
    symbols.into_iter().map(convert).collect()
}

#[expect(deprecated)]
fn flat(subject: &Subject, symbols: &[Symbol], container: Option<&String>) -> Vec<lsp::SymbolInformation> {
    let convert = |symbol: &Symbol| {
        let name = symbol.name.clone();
        let container_name = container.cloned();
        let own = lsp::SymbolInformation {
            deprecated: None,
            location: Location { uri: subject.buffer.uri.clone(), range: subject.range(symbol.span) },
            base_symbol_information: lsp::BaseSymbolInformation {
                name,
                kind: icon(symbol),
                tags: None,
                container_name,
            },
        };
        std::iter::once(own).chain(flat(subject, &symbol.children, Some(&symbol.name)))
    };
    symbols.iter().flat_map(convert).collect()
}

fn icon(symbol: &Symbol) -> SymbolKind {
    match symbol.role {
        None => SymbolKind::Object,
        Some(Role::Fn) => SymbolKind::Function,
        Some(Role::Module) => SymbolKind::Module,
        Some(Role::Field) => SymbolKind::Field,
        Some(Role::Param) => SymbolKind::Property,
        Some(Role::Let) => SymbolKind::Constant,
        Some(Role::Var | Role::Parameter | Role::Each) => SymbolKind::Variable,
    }
}
