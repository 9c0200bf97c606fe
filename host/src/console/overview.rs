//! The hub's status, with what only the page has room for.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{failed, read};
use crate::hub::folder::Origin;
use crate::hub::{Hub, Slot};
use crate::ingress::Refusal;
use crate::store::Entry;
use crate::wire::status::Status;

const NOTICES_SHOWN: u32 = 8;

#[derive(Serialize)]
pub struct Overview {
    #[serde(flatten)]
    status: Status,
    /// What each guest may do, beyond reading and changing text.
    grants: BTreeMap<String, Vec<String>>,
    /// Requests that were turned away, and so are not among the messages, by status.
    refusals: BTreeMap<u16, u64>,
    notices: Vec<Entry>,
}

pub async fn describe(hub: &Hub) -> Result<Overview, Refusal> {
    Ok(Overview {
        status: hub.status(false).await.map_err(failed)?,
        grants: hub.current().guests.iter().map(|(name, slot)| (name.clone(), grants(slot))).collect(),
        refusals: hub.metrics.refusals(),
        notices: read(hub, |store| store.latest_notices(NOTICES_SHOWN)).await?,
    })
}

fn grants(Slot { wanted, .. }: &Slot) -> Vec<String> {
    let settings = &wanted.settings;
    let has_store = settings.store.unwrap_or(matches!(wanted.origin, Origin::Bundled(_)));
    let powers = [(has_store, "store"), (settings.tools, "tools")].into_iter().filter(|(granted, _)| *granted);
    let hosts = settings.host_grants().map(|grant| grant.url.to_string());
    let secrets = settings.secrets.keys().map(|name| format!("secret {name}"));
    powers.map(|(_, name)| name.into()).chain(hosts).chain(secrets).collect()
}
