//! `sluice:channel/websocket`, over [`Egress`].

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use url::Position;
use wasmtime::component::Resource;

use super::{Egress, Http, Stream};
use crate::config::Origin;
use crate::sandbox::bindings::sluice::channel::websocket::{Frame, Host, HostConnection};
use crate::sandbox::limits;
use crate::sandbox::state::State;

/// The code for a connection that ended without a close frame.
const ABNORMAL: u16 = 1006;
const CLOSE_TIME: Duration = Duration::from_secs(1);

pub struct Connection {
    socket: WebSocketStream<Box<dyn Stream>>,
    egress: Arc<Egress>,
    target: Origin,
    _counted: OwnedSemaphorePermit,
}

impl Connection {
    async fn open(network: &Http, address: &str) -> Result<Self> {
        let (egress, url, permit) = network.permit(address)?;
        let counted = network.connections.clone().try_acquire_owned();
        let counted = counted.ok().with_context(|| format!("it has {} connections open", limits::CONNECTIONS))?;

        let (mut path, mut request) =
            (url[Position::BeforePath..Position::AfterQuery].to_owned(), url.as_str().into_client_request()?);
        egress.secrets.add_to_request(&permit.target, &mut path, request.headers_mut())?;
        *request.uri_mut() = format!("{}{path}", &url[..Position::BeforePath]).try_into()?;
        let size = Some(limits::FRAME_BYTES);
        let config = WebSocketConfig::default().max_message_size(size).max_frame_size(size);
        let (socket, _) =
            tokio_tungstenite::client_async_with_config(request, egress.dial(&permit).await?, Some(config)).await?;
        Ok(Self { socket, egress, target: permit.target, _counted: counted })
    }

    async fn send(&mut self, text: String) -> Result<()> {
        ensure!(text.len() <= limits::FRAME_BYTES, "a frame may have {} MiB", limits::FRAME_BYTES >> 20);
        Ok(self.socket.send(Message::text(self.egress.secrets.add_to_frame(&self.target, text))).await?)
    }

    async fn next(&mut self) -> Result<Frame> {
        let secrets = &self.egress.secrets;
        Ok(match self.socket.next().await.transpose()? {
            Some(Message::Text(text)) => Frame::Text(secrets.scrub_text(&text)),
            Some(Message::Binary(bytes)) => Frame::Binary(secrets.scrub(&bytes).into()),
            Some(Message::Close(frame)) => Frame::Closed(frame.map_or(ABNORMAL, |frame| frame.code.into())),
            Some(_) => Frame::Ping,
            None => Frame::Closed(ABNORMAL),
        })
    }
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(limits::NETWORK_TIME, work).await.context("the connection timed out")?
}

impl Host for State {}

impl HostConnection for State {
    async fn connect(&mut self, url: String) -> wasmtime::Result<Result<Resource<Connection>, String>> {
        Ok(match in_time(Connection::open(&self.network, &url)).await {
            Ok(connection) => Ok(self.table.push(connection)?),
            Err(error) => Err(self.network.failed(&error)),
        })
    }

    async fn send(&mut self, connection: Resource<Connection>, text: String) -> wasmtime::Result<Result<(), String>> {
        self.deadline.allow_network();
        Ok(in_time(self.table.get_mut(&connection)?.send(text)).await.map_err(|error| self.network.failed(&error)))
    }

    async fn receive(
        &mut self,
        connection: Resource<Connection>,
        timeout_ms: u32,
    ) -> wasmtime::Result<Result<Option<Frame>, String>> {
        self.deadline.allow_network();
        let next = timeout(Duration::from_millis(timeout_ms.into()), self.table.get_mut(&connection)?.next()).await;
        Ok(next.ok().transpose().map_err(|error| self.network.failed(&error)))
    }

    async fn close(&mut self, connection: Resource<Connection>, code: u16) -> wasmtime::Result<()> {
        let frame = CloseFrame { code: code.into(), reason: "".into() };
        let _ = timeout(CLOSE_TIME, self.table.get_mut(&connection)?.socket.close(Some(frame))).await;
        Ok(())
    }

    async fn drop(&mut self, connection: Resource<Connection>) -> wasmtime::Result<()> {
        self.table.delete(connection)?;
        Ok(())
    }
}
