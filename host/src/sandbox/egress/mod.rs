//! A guest's way out. Every connection is made by [`Egress::dial`].

mod address;
mod http;
mod secrets;
mod wasi;
mod websocket;

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::{self, ClientConfig, RootCertStore};

pub use self::http::Http;
pub use self::secrets::BoundSecrets;
pub use self::wasi::add_to_linker;
pub use self::websocket::Connection;
use crate::config::{HostGrant, Origin};

/// For each address of a host, so that one that is down does not use up the call's time.
const CONNECT_TIME: Duration = Duration::from_secs(5);

static TLS: LazyLock<Result<TlsConnector, rustls::Error>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds anywhere, and quickly")]
    let config = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    Ok(Arc::new(config.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth())
        .into())
});

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

type Resolver = Box<dyn Fn(String, u16) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>> + Send + Sync>;

pub struct Egress {
    hosts: Vec<HostGrant>,
    pub secrets: BoundSecrets,
    resolve: Resolver,
}

/// Shows that a target is granted.
pub struct Permit {
    target: Origin,
    private: bool,
}

impl Egress {
    pub fn new(hosts: Vec<HostGrant>, secrets: BoundSecrets) -> Self {
        let resolve: Resolver =
            Box::new(|host, port| Box::pin(async move { Ok(tokio::net::lookup_host((host, port)).await?.collect()) }));
        Self { hosts, secrets, resolve }
    }

    /// Decided on the name alone, before any lookup: a lookup could itself carry data out.
    pub fn permit(&self, target: Origin) -> Result<Permit> {
        let grants = self.hosts.iter().filter(|grant| grant.url.covers(&target));
        match grants.map(|grant| grant.private).max() {
            Some(private) => Ok(Permit { target, private }),
            None => {
                bail!("{target} is not granted. To allow it, add to this guest in sluice.toml: hosts = [\"{target}\"]")
            }
        }
    }

    /// Resolves once, and connects only to an address that it has checked.
    pub async fn dial(&self, Permit { target, private }: &Permit) -> Result<Box<dyn Stream>> {
        let host = target.host.trim_matches(['[', ']']).to_owned();
        let mut addresses =
            (self.resolve)(host.clone(), target.port).await.with_context(|| format!("cannot find {host}"))?;
        addresses.retain(|address| *private || address::is_public(address.ip()));
        if addresses.is_empty() {
            bail!(
                "{target} has no public address. To allow a private one: hosts = [{{ url = \"{target}\", private = true }}]"
            );
        }
        let stream = connect(&addresses).await.with_context(|| format!("cannot connect to {target}"))?;
        stream.set_nodelay(true)?;
        if !target.is_encrypted() {
            return Ok(Box::new(stream));
        }
        Ok(Box::new(
            TLS.clone()?
                .connect(host.try_into()?, stream)
                .await
                .with_context(|| format!("TLS with {target} failed"))?,
        ))
    }
}

async fn connect(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut last = Err(io::ErrorKind::NotFound.into());
    for address in addresses {
        last = timeout(CONNECT_TIME, TcpStream::connect(address)).await.unwrap_or_else(|late| Err(late.into()));
        if last.is_ok() {
            break;
        }
    }
    last
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use tokio::net::TcpListener;

    use super::*;

    fn origin(url: &str) -> Origin {
        url.to_owned().try_into().unwrap()
    }

    /// Every name resolves to `answer`. Also returns the count of lookups.
    fn egress(url: &str, private: bool, answer: SocketAddr) -> (Egress, Arc<AtomicUsize>) {
        let lookups = Arc::new(AtomicUsize::new(0));
        let counter = lookups.clone();
        let resolve: Resolver = Box::new(move |_, _| {
            counter.fetch_add(1, SeqCst);
            Box::pin(async move { Ok(vec![answer]) })
        });
        (
            Egress { hosts: vec![HostGrant { url: origin(url), private }], secrets: BoundSecrets::default(), resolve },
            lookups,
        )
    }

    #[test]
    fn scheme_host_and_port_must_all_match() {
        let (egress, _) = egress("https://*.api.test", false, ([127, 0, 0, 1], 1).into());
        for url in ["https://a.api.test", "https://A.b.API.test:443"] {
            assert!(egress.permit(origin(url)).is_ok(), "{url}");
        }
        for url in [
            "http://a.api.test:443",
            "wss://a.api.test",
            "https://a.api.test:444",
            "https://api.test",
            "https://xapi.test",
            "https://a.api.test.other.test",
        ] {
            assert!(egress.permit(origin(url)).is_err(), "{url}");
        }
    }

    #[tokio::test]
    async fn a_granted_name_reaches_loopback_only_if_it_is_private() {
        let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
        for private in [false, true] {
            let (egress, lookups) = egress("http://api.test", private, server.local_addr().unwrap());
            let dialled = egress.dial(&egress.permit(origin("http://api.test")).unwrap()).await;
            assert_eq!(dialled.err().is_some_and(|error| error.to_string().contains("private = true")), !private);
            assert_eq!(lookups.load(SeqCst), 1);
        }
        server.accept().await.unwrap();
        assert!(server.into_std().unwrap().accept().is_err(), "the refused dial connected too");
    }
}
