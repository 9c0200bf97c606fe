//! A loaded guest, and the one way to call it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;
use wasmtime::component::{ComponentNamedList, Instance, InstancePre, Lift, Lower};
use wasmtime::{Store, WasmBacktrace};

use super::deadline;
use super::egress::{BoundSecrets, Egress};
use super::roles::{Exports, Function, Role};
use super::state::{self, Grants, Scope, State};
use super::{Sandbox, Wasm, engine, limits, ticker};
use crate::config::GuestConfig;
use crate::guest_tool::GuestTool;
use crate::text;

pub struct Guest {
    pub digest: String,
    /// Changes with the code or its settings.
    pub stamp: String,
    /// Empty unless it may add tools.
    pub tools: Vec<GuestTool>,
    pub calls: AtomicU64,
    pub failures: AtomicU64,
    exports: Exports,
    template: InstancePre<State>,
    grants: Arc<Grants>,
    timeout: Duration,
    reuse: bool,
    idle: Mutex<Vec<(Store<State>, Instance)>>,
    turns: Semaphore,
}

/// How a call went.
pub struct Call<T> {
    pub result: Result<T, String>,
    pub log: String,
    pub took: Duration,
    /// Bytes of memory that the instance had by the end.
    pub memory: usize,
}

impl<T> Call<T> {
    fn map<U>(self, change: impl FnOnce(T) -> Result<U, String>) -> Call<U> {
        Call { result: self.result.and_then(change), log: self.log, took: self.took, memory: self.memory }
    }
}

impl<T> Call<(Result<T, String>,)> {
    /// An error that the guest returns counts as any other failure.
    pub(super) fn flatten(self) -> Call<T> {
        self.map(|(result,)| result.map_err(|error| text::cut(&error, limits::REASON_BYTES).into()))
    }
}

impl Sandbox {
    /// Compiles a guest and tries it once, so that one that cannot work never replaces one that does.
    pub async fn load(&self, name: &str, wasm: &Wasm, settings: &GuestConfig, secrets: BoundSecrets) -> Result<Guest> {
        let egress = Egress::new(settings.host_grants().cloned().collect(), secrets);
        let mut guest = self.start(name, wasm, settings, Some(Arc::new(egress))).await?;
        guest.check_settings().await?;
        if guest.has(Role::Tools) && settings.tools {
            let (tools,) = guest.list_tools().await.result.map_err(|why| anyhow!("it cannot list its tools: {why}"))?;
            guest.tools =
                GuestTool::vet(tools.into_iter().map(|tool| (tool.name, tool.description, tool.input_schema)))?;
        }
        guest.calls.store(0, Relaxed);
        Ok(guest)
    }

    /// Compiles a guest and checks its exports. Without `egress` it is fit for a dry run.
    pub async fn start(
        &self,
        name: &str,
        wasm: &Wasm,
        settings: &GuestConfig,
        egress: Option<Arc<Egress>>,
    ) -> Result<Guest> {
        ensure!(
            settings.sha256.as_ref().is_none_or(|pin| pin.eq_ignore_ascii_case(&wasm.digest)),
            "its SHA-256 is {}, which is not the `sha256` in sluice.toml",
            wasm.digest
        );
        let engine = engine::for_one_guest()?;
        let component = self.component(&engine, wasm).await?;
        let exports = Exports::of(&component)?;
        let template = engine::linker(&engine)?.instantiate_pre(&component).map_err(anyhow::Error::from);
        let stamp = Sha256::new_with_prefix(&wasm.digest).chain_update(serde_json::to_vec(settings)?).finalize();
        let grants = Grants {
            name: name.into(),
            config_json: serde_json::to_string(&settings.config)?,
            memory_mb: settings.memory_mb,
            store_bytes: settings.store.unwrap_or(wasm.is_bundled).then_some((settings.store_kb as usize) << 10),
            values: self.values.clone(),
            egress,
        };
        let guest = Guest {
            digest: wasm.digest.clone(),
            stamp: hex::encode(&stamp[..8]),
            tools: Vec::new(),
            calls: AtomicU64::new(0),
            failures: AtomicU64::new(0),
            exports,
            template: template.context("it imports something that Sluice does not provide")?,
            grants: Arc::new(grants),
            timeout: Duration::from_millis(settings.timeout_ms.into()),
            reuse: settings.reuse.unwrap_or(wasm.is_bundled),
            idle: Mutex::default(),
            turns: Semaphore::new(limits::CONCURRENT_CALLS),
        };

        let mut store = guest.new_store();
        let deadline = store.data().deadline.clone();
        let started = deadline.enforce(guest.timeout, ticker::during(guest.instantiate(&mut store))).await;
        let instance = started.map_err(|error| anyhow!("it cannot start: {}", explain(&error)))?;
        guest.exports.check_types(&mut store, &instance)?;
        Ok(guest)
    }
}

impl Guest {
    pub fn has(&self, role: Role) -> bool {
        self.exports.roles.contains(&role)
    }

    pub fn roles(&self) -> impl Iterator<Item = Role> {
        self.exports.roles.iter().copied()
    }

    pub fn imports(&self) -> Vec<String> {
        let kind = self.template.component().component_type();
        kind.imports(self.template.engine()).map(|(name, _)| name.into()).collect()
    }

    pub async fn check_settings(&self) -> Result<()> {
        let checked = if self.has(Role::Setup) { self.check().await.result } else { Ok(()) };
        checked.map_err(|why| anyhow!("it refuses its settings: {why}"))
    }

    pub(super) async fn call<P, R>(
        &self,
        function: Function<P, R>,
        params: P,
        input_bytes: usize,
        scope: &mut Scope,
    ) -> Call<R>
    where
        P: ComponentNamedList + Lower + Send + Sync,
        R: ComponentNamedList + Lift + Send + Sync + 'static,
    {
        let is_listener = scope.inlet.is_some();
        // A listener would keep its turn for good. A scope with drafts may be what every turn is waiting for.
        let _turn = if is_listener || !scope.drafts.is_empty() { None } else { Some(self.turns.acquire().await) };
        let began = Instant::now();
        let (store, reused) = self.idle.lock().pop().unzip();
        let mut store = store.unwrap_or_else(|| self.new_store());
        store.set_hostcall_fuel(limits::output_bytes(input_bytes));

        std::mem::swap(scope, &mut store.data_mut().scope);
        let deadline = store.data().deadline.clone();
        let call = ticker::during(async {
            if function.is_for_chat() {
                store.data().deadline.allow_network();
            }
            let instance = match reused {
                Some(instance) => instance,
                None => Box::pin(self.instantiate(&mut store)).await?,
            };
            store.set_epoch_deadline(1);
            let typed = self.exports.typed(&function, &mut store, &instance)?;
            Ok((typed.call_async(&mut store, params).await?, instance))
        });
        let outcome = match is_listener {
            true => deadline::limit_duty(call).await,
            false => deadline.enforce(self.timeout, call).await,
        };
        std::mem::swap(scope, &mut store.data_mut().scope);

        let (mut log, memory) = (store.data().log.take(), store.data().memory.used);
        self.calls.fetch_add(1, Relaxed);
        let result = match outcome {
            Ok((result, instance)) => {
                if self.reuse && input_bytes <= limits::REUSABLE_INPUT_BYTES {
                    self.idle.lock().push((store, instance));
                }
                Ok(result)
            }
            Err(error) => {
                self.failures.fetch_add(1, Relaxed);
                log += &backtrace(&error);
                Err(explain(&error))
            }
        };
        Call { result, log, took: began.elapsed(), memory }
    }

    fn new_store(&self) -> Store<State> {
        state::new_store(self.template.engine(), self.grants.clone())
    }

    async fn instantiate(&self, store: &mut Store<State>) -> Result<Instance> {
        store.set_epoch_deadline(1);
        Ok(self.template.instantiate_async(store).await?)
    }
}

/// Wasmtime's words for some limits would mean nothing to a guest's author.
fn explain(error: &anyhow::Error) -> String {
    let cause = error.root_cause().to_string();
    if cause.contains("fuel allocated for hostcalls") {
        "its output is over the size limit".into()
    } else if cause.contains("handle limit exceeded") || cause.contains("table has no free keys") {
        format!("it holds more than {} handles", limits::HANDLES)
    } else {
        text::cut(&cause, limits::REASON_BYTES).into()
    }
}

/// The innermost frames, by name if the guest was built with names.
fn backtrace(error: &anyhow::Error) -> String {
    let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
    let lines = frames.iter().map(|frame| {
        let name = frame.func_name().map(|name| format!("{:#}", rustc_demangle::demangle(name)));
        let name = name.unwrap_or_else(|| format!("function {}", frame.func_index()));
        format!("  at {}\n", text::cut(&name, limits::REASON_BYTES))
    });
    if frames.is_empty() { String::new() } else { format!("\nbacktrace:\n{}", lines.collect::<String>()) }
}
