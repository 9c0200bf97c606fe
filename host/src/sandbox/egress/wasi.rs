//! WASI's network interfaces, with replacements for the functions whose defaults will not do.

use wasmtime::component::{Linker, Resource};
use wasmtime::{Result, StoreContextMut};
use wasmtime_wasi::p2::bindings::sockets::ip_name_lookup::ResolveAddressStream;
use wasmtime_wasi::p2::bindings::sockets::network::{ErrorCode, IpAddressFamily, Network};
use wasmtime_wasi::p2::bindings::sockets::tcp::TcpSocket;
use wasmtime_wasi::p2::bindings::sockets::udp::UdpSocket;
use wasmtime_wasi_http::WasiHttpView;
use wasmtime_wasi_http::p2::bindings::http::types::{HostOutgoingRequest, Method, OutgoingRequest};

use crate::sandbox::limits::{AUTHORITY_BYTES, METHOD_BYTES, PATH_BYTES};
use crate::sandbox::state::State;

/// The version that wasmtime defines. With any other nothing is replaced, and the sandbox's tests fail.
const VERSION: &str = "0.2.12";

type Store<'a> = StoreContextMut<'a, State>;
type Request = Resource<OutgoingRequest>;

/// The rest of WASI must be in `linker` already.
pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;
    linker.allow_shadowing(true);
    cap_request_lines(linker)?;
    explain_refused_sockets(linker)?;
    linker.allow_shadowing(false);
    Ok(())
}

/// Wasmtime keeps these strings at any length, even for a request that is never sent.
fn cap_request_lines(linker: &mut Linker<State>) -> Result<()> {
    let mut types = linker.instance(&format!("wasi:http/types@{VERSION}"))?;
    types.func_wrap(
        "[method]outgoing-request.set-method",
        |mut store: Store, (request, method): (Request, Method)| {
            let name = if let Method::Other(name) = &method { Some(name) } else { None };
            let fits = fits(&store, "method", name, METHOD_BYTES);
            Ok((if fits { store.data_mut().http().set_method(request, method)? } else { Err(()) },))
        },
    )?;
    types.func_wrap(
        "[method]outgoing-request.set-authority",
        |mut store: Store, (request, host): (Request, Option<String>)| {
            let fits = fits(&store, "host", host.as_ref(), AUTHORITY_BYTES);
            Ok((if fits { store.data_mut().http().set_authority(request, host)? } else { Err(()) },))
        },
    )?;
    types.func_wrap(
        "[method]outgoing-request.set-path-with-query",
        |mut store: Store, (request, path): (Request, Option<String>)| {
            let fits = fits(&store, "path", path.as_ref(), PATH_BYTES);
            Ok((if fits { store.data_mut().http().set_path_with_query(request, path)? } else { Err(()) },))
        },
    )
}

fn fits(store: &Store, what: &str, text: Option<&String>, limit: usize) -> bool {
    let fits = text.is_none_or(|text| text.len() <= limit);
    if !fits {
        store.data().log.remark(&format!("a request's {what} may have {limit} bytes"));
    }
    fits
}

/// Wasmtime refuses these too, but tells only the guest.
fn explain_refused_sockets(linker: &mut Linker<State>) -> Result<()> {
    let interface = |name| format!("wasi:sockets/{name}@{VERSION}");
    linker
        .instance(&interface("tcp-create-socket"))?
        .func_wrap("create-tcp-socket", |store: Store, _: (IpAddressFamily,)| {
            refuse::<TcpSocket>(&store, "a TCP socket")
        })?;
    linker
        .instance(&interface("udp-create-socket"))?
        .func_wrap("create-udp-socket", |store: Store, _: (IpAddressFamily,)| {
            refuse::<UdpSocket>(&store, "a UDP socket")
        })?;
    linker
        .instance(&interface("ip-name-lookup"))?
        .func_wrap("resolve-addresses", |store: Store, _: (Resource<Network>, String)| {
            refuse::<ResolveAddressStream>(&store, "a name lookup")
        })
}

fn refuse<T>(store: &Store, what: &str) -> Result<(Result<Resource<T>, ErrorCode>,)> {
    store.data().log.remark(&format!("refused {what}: a guest has only wasi:http and WebSocket, to its `hosts`"));
    Ok((Err(ErrorCode::AccessDenied),))
}
