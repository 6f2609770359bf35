//! `Inference.complete`: one prompt to a language model, chosen by the environment.

use std::time::Instant;

use serde_json::{Value, json};

use super::http;

/// How much of a reply a message quotes.
const MAX_QUOTED_CHARS: usize = 200;
const REDACTED: &str = "[redacted]";

struct Provider {
    name: &'static str,
    base_url: &'static str,
    model: &'static str,
}

/// Unless one is named, the first that has a key is used.
const PROVIDERS: [Provider; 6] = [
    Provider { name: "anthropic", base_url: "https://api.anthropic.com", model: "claude-opus-5" },
    Provider { name: "openai", base_url: "https://api.openai.com", model: "gpt-5.6-sol" },
    Provider { name: "moonshot", base_url: "https://api.moonshot.ai", model: "kimi-k3" },
    Provider { name: "mistral", base_url: "https://api.mistral.ai", model: "mistral-large-latest" },
    Provider { name: "xai", base_url: "https://api.x.ai", model: "grok-4.6" },
    Provider { name: "deepseek", base_url: "https://api.deepseek.com", model: "deepseek-v4-pro" },
];

#[derive(Debug, thiserror::Error)]
pub(super) enum InferenceError {
    #[error("no provider has a key; set one such as VERA_ANTHROPIC_API_KEY or VERA_OPENAI_API_KEY")]
    NoProvider,
    // The value is left out, since it may be a key that was put in the wrong variable.
    #[error("VERA_INFERENCE_PROVIDER must be one of {}", PROVIDERS.map(|it| it.name).join(", "))]
    UnknownProvider,
    #[error("{0} is not set")]
    NoKey(String),
    #[error("{provider} ({model}): {cause}")]
    Failed { provider: &'static str, model: String, cause: String },
}

impl Provider {
    fn key_variable(&self) -> String {
        format!("VERA_{}_API_KEY", self.name.to_uppercase())
    }
}

/// `environment` gives the value of a variable.
pub(super) fn complete(
    prompt: &str,
    environment: &dyn Fn(&str) -> Option<String>,
    deadline: Option<Instant>,
) -> Result<String, InferenceError> {
    let variable =
        |name: &str| environment(name).map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
    let mut providers = PROVIDERS.iter();
    let provider = match variable("VERA_INFERENCE_PROVIDER") {
        Some(name) => providers
            .find(|it| name.eq_ignore_ascii_case(it.name))
            .ok_or(InferenceError::UnknownProvider)?,
        None => providers
            .find(|it| variable(&it.key_variable()).is_some())
            .ok_or(InferenceError::NoProvider)?,
    };
    let key = variable(&provider.key_variable())
        .ok_or_else(|| InferenceError::NoKey(provider.key_variable()))?;
    let model = variable("VERA_INFERENCE_MODEL").unwrap_or_else(|| provider.model.to_owned());
    let base_url =
        variable("VERA_INFERENCE_BASE_URL").unwrap_or_else(|| provider.base_url.to_owned());

    let mut body = json!({ "model": model, "messages": [{ "role": "user", "content": prompt }] });
    let bearer = format!("Bearer {key}");
    let (path, headers) = if provider.name == "anthropic" {
        body["max_tokens"] = 1024.into();
        ("/v1/messages", vec![("x-api-key", key.as_str()), ("anthropic-version", "2023-06-01")])
    } else {
        ("/v1/chat/completions", vec![("authorization", bearer.as_str())])
    };
    let url = format!("{}{path}", base_url.trim_end_matches('/'));
    // A redirect could carry the key to another host.
    let answer = match http::send(&url, &headers, Some(body.to_string().as_bytes()), 0, deadline) {
        Err(error) => Err(redact(&error.to_string(), &key)),
        Ok((status, reply)) if status.is_success() => {
            answer_in(&reply).map_err(|cause| format!("{cause}: {}", redact(&reply, &key)))
        }
        Ok((status, reply)) => Err(format!("HTTP {status}: {}", redact(&reply, &key))),
    };
    answer.map_err(|cause| InferenceError::Failed {
        provider: provider.name,
        model: redact(&model, &key),
        cause,
    })
}

fn answer_in(reply: &str) -> Result<String, &'static str> {
    const MALFORMED: &str = "the reply is malformed";
    let reply: Value = serde_json::from_str(reply).map_err(|_| MALFORMED)?;
    let choice = &reply["choices"][0];
    let content = if choice.is_null() { &reply["content"] } else { &choice["message"]["content"] };
    let is_text = |part: &&Value| matches!(part["type"].as_str(), Some("text" | "output_text"));
    let text = match content {
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => {
            parts.iter().filter(is_text).map(|part| part["text"].as_str()).collect()
        }
        _ => None,
    };
    let reason = reply["stop_reason"].as_str().or(choice["finish_reason"].as_str());
    let is_cut_short =
        matches!(reason, Some("refusal" | "max_tokens" | "length" | "content_filter"))
            || choice["message"]["refusal"].is_string();
    if is_cut_short && text.as_deref().is_none_or(|text| text.trim().is_empty()) {
        return Err("the answer was refused or cut off");
    }
    text.ok_or(MALFORMED)
}

/// The start of `text`, without the key or any word that looks like one or like a part of it.
fn redact(text: &str, key: &str) -> String {
    let is_in_key = |it: char| it.is_ascii_alphanumeric() || "-_*".contains(it);
    let shares_an_end = |word: &str| {
        let ends = [key.get(..8), key.get(key.len().saturating_sub(8)..)];
        ends.into_iter().flatten().any(|end| word.contains(end))
    };
    let text = text.replace(key, REDACTED);
    let pieces = text.split_inclusive(|it| !is_in_key(it)).flat_map(|piece| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|it| !is_in_key(it)).len());
        let looks_secret = word.len() >= 32
            || word.starts_with("sk-")
            || word.starts_with("xai-")
            || shares_an_end(word);
        [if looks_secret { REDACTED } else { word }, rest]
    });
    pieces.flat_map(str::chars).take(MAX_QUOTED_CHARS).collect()
}
