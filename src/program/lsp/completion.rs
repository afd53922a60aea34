//! The help at the cursor: completion, hover and signatures.

use super::positions::units;
use super::requests::{Answer, Subject};
use gen_lsp_types::{self as lsp, CompletionItemKind as Icon, InsertTextFormat, ParameterInformationLabel as Label};
use rts::tools::ide::complete::{Offer, Sort};
use rts::tools::ide::{self, Role};

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

fn documentation(text: String) -> Option<lsp::Documentation> {
    (!text.is_empty()).then(|| markdown(text).into())
}

pub fn complete(subject: &Subject, params: lsp::CompletionParams) -> Answer<Vec<lsp::CompletionItem>> {
    let offset = subject.offset(params.text_document_position_params.position);
    let by_sign =
        params.context.is_some_and(|context| context.trigger_kind == lsp::CompletionTriggerKind::TriggerCharacter);
    let (replaced, offers) = ide::complete::complete(&subject.files, &subject.sketch, offset, by_sign);
    let range = subject.range(replaced);
    let item = |(index, offer): (usize, Offer)| {
        let snippet = offer.snippet.filter(|_| subject.client.takes_snippets);
        lsp::CompletionItem {
            label: offer.label,
            kind: Some(icon(offer.sort)),
            detail: Some(offer.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(offer.doc),
            sort_text: Some(format!("{index:07}")),
            insert_text_format: Some(if snippet.is_some() {
                InsertTextFormat::Snippet
            } else {
                InsertTextFormat::PlainText
            }),
            text_edit: Some(lsp::TextEdit { range, new_text: snippet.unwrap_or(offer.plain) }.into()),
            ..Default::default()
        }
    };
    Ok(offers.into_iter().enumerate().map(item).collect())
}

fn icon(sort: Sort) -> Icon {
    match sort {
        Sort::Kind => Icon::Struct,
        Sort::Field | Sort::Defined(Role::Field) => Icon::Field,
        Sort::Choice => Icon::EnumMember,
        Sort::Function | Sort::Defined(Role::Fn) => Icon::Function,
        Sort::Constant => Icon::Constant,
        Sort::Color => Icon::Color,
        Sort::Keyword => Icon::Keyword,
        Sort::Defined(Role::Module) => Icon::Module,
        Sort::Defined(_) => Icon::Variable,
        Sort::File => Icon::File,
        Sort::Folder => Icon::Folder,
    }
}

pub fn hover(subject: &Subject, params: lsp::HoverParams) -> Answer<Option<lsp::Hover>> {
    let offset = subject.offset(params.text_document_position_params.position);
    let value_of = |name: &ide::Place| subject.documents.value(&subject.buffer.uri, name);
    let found = ide::hover::hover(&subject.files, &subject.sketch, offset, value_of);
    Ok(found.map(|(span, text)| lsp::Hover { contents: markdown(text).into(), range: Some(subject.range(span)) }))
}

pub fn signature(subject: &Subject, params: lsp::SignatureHelpParams) -> Answer<Option<lsp::SignatureHelp>> {
    let offset = subject.offset(params.text_document_position_params.position);
    let Some(signature) = ide::signature::signature(&subject.files, &subject.sketch, offset) else { return Ok(None) };
    let (label, ranges) = signature.label();
    // An index past the last parameter marks none, where leaving it out would mark the first.
    let active = Some(lsp::ActiveParameter::Int(signature.active.unwrap_or(ranges.len()) as u32));
    let parameters = signature.parameters.into_iter().zip(ranges).map(|(parameter, range)| lsp::ParameterInformation {
        label: match subject.client.takes_label_offsets {
            true => Label::Tuple((units(&label[..range.start]), units(&label[..range.end]))),
            false => Label::String(parameter.label),
        },
        documentation: documentation(parameter.doc),
    });
    let parameters = Some(parameters.collect());
    let documentation = documentation(signature.doc);
    let signatures = vec![lsp::SignatureInformation { label, documentation, parameters, active_parameter: active }];
    Ok(Some(lsp::SignatureHelp { signatures, active_signature: Some(0), active_parameter: active }))
}
