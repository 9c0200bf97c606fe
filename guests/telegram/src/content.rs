//! What a message holds besides text.

use sluice_guest::chat::Attachment;

use crate::types::{File, Message};

/// A message has at most one: an album arrives as several messages.
pub fn attachment(message: &Message) -> Option<Attachment> {
    let (sticker_name, sticker_type) = match &message.sticker {
        Some(File { is_animated: true, .. }) => ("sticker.tgs", "application/gzip"),
        Some(File { is_video: true, .. }) => ("sticker.webm", "video/webm"),
        _ => ("sticker.webp", "image/webp"),
    };
    // An animation comes as a document too.
    let kinds = [
        (message.photo.iter().max_by_key(|size| size.width), "photo.jpg", "image/jpeg"),
        (message.document.as_ref(), "document", "application/octet-stream"),
        (message.audio.as_ref(), "audio.mp3", "audio/mpeg"),
        (message.voice.as_ref(), "voice.ogg", "audio/ogg"),
        (message.video.as_ref().or(message.video_note.as_ref()), "video.mp4", "video/mp4"),
        (message.sticker.as_ref(), sticker_name, sticker_type),
    ];
    kinds.into_iter().find_map(|(file, usual_name, usual_type)| {
        file.map(|file| Attachment {
            id: file.file_id.clone(),
            name: file.file_name.as_deref().unwrap_or(usual_name).into(),
            media_type: file.mime_type.as_deref().unwrap_or(usual_type).into(),
            size: file.file_size,
        })
    })
}

/// Words for the kinds of message that cannot have text of their own.
pub fn description(message: &Message) -> Option<String> {
    Some(match message {
        Message { sticker: Some(sticker), .. } => format!("[sticker] {}", sticker.emoji),
        Message { venue: Some(venue), .. } => format!("[place] {}, {}", venue.title, venue.address),
        Message { location: Some(at), .. } => format!("[location] {}, {}", at.latitude, at.longitude),
        Message { contact: Some(contact), .. } => format!("[contact] {} {}", contact.first_name, contact.phone_number),
        Message { poll: Some(poll), .. } => {
            let options: String = poll.options.iter().map(|option| format!("\n- {}", option.text)).collect();
            format!("[poll] {}{options}", poll.question)
        }
        _ => return None,
    })
}
