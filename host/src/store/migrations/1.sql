-- Times are Unix milliseconds.

-- The part of a message that changes, kept small.
create table event (
    id integer primary key,
    at integer not null,
    source text not null,
    sender text not null,
    delivery text,      -- its sender's id for it, to remove repeats
    state text not null,
    reason text,
    held_by text,       -- the guest that failed,
    held_stamp text,    -- and that guest's version
    chat integer,       -- set once it has passed
    named integer not null default 0,   -- whether its conversation has a row in `chat`
    topic text,
    pinned integer,     -- the session that its sender chose
    class text,
    key text,
    bytes integer,
    queued integer,
    repeat integer not null default 0,
    session integer,
    done integer        -- when it was delivered, dropped or replaced
) strict;
create index event_open on event (state) where done is null;
create unique index event_delivery on event (source, delivery) where delivery is not null;
create index event_key on event (source, key, done) where key is not null;

-- The part that does not. Texts are LZ4 blocks, each after its length.
create table body (
    id integer primary key,
    envelope text not null,
    steps text not null,
    meta text,
    content blob,       -- null if the filters left the original as it was
    original blob not null
) strict;

create table history (
    event integer not null,
    at integer not null,
    what text not null,
    session integer
) strict;
create index history_event on history (event);

-- Conversations that can be continued. Any other is just its one event.
create table chat (
    id integer primary key,
    source text not null,
    opener text not null,
    owner text not null,
    name text not null,
    group_id text,
    session integer,
    topic text,         -- the name of the session that it was moved to
    told_queued integer not null default 0,
    touched integer not null,
    unique (source, owner, name)
) strict;

-- Messages on a chat platform that the agent wrote, or that have attachments.
create table posting (
    source text not null,
    chat text not null,
    message_id text not null,
    at integer not null,
    author integer,     -- the session
    attachments text not null default '[]',
    delivery text,      -- of the event that must pass before the agent can have them
    primary key (source, chat, message_id)
) strict, without rowid;

create table pairing (
    code text primary key,
    source text not null,
    sender text not null,
    name text not null,
    chat text not null,
    expires integer not null,
    answers integer not null,
    unique (source, sender)
) strict;

create table reply (
    id integer primary key autoincrement,
    at integer not null,
    source text not null,
    recipient text not null,
    chat integer not null,
    reply_to text,
    newest_event integer not null,  -- it cannot be an answer to a later one
    session integer,
    seen integer not null default 0,
    steps text not null,
    text text not null
) strict;
create index reply_recipient on reply (source, recipient);
create index reply_unseen on reply (source, recipient) where not seen;
create index reply_chat on reply (chat);

create table session (
    id integer primary key,
    name text not null,
    user text,                  -- its NATS user, if it is on another machine
    hosted integer not null,    -- whether it ends with the hub's process
    standing text not null,
    ended integer
) strict;

create table prompt (
    id integer primary key,
    code text not null,
    session integer not null,
    serial integer not null,
    project text not null,
    request text not null,
    opened integer not null,
    closed integer,
    outcome text,
    answered_by text,
    unique (session, serial)
) strict;
create index prompt_code on prompt (code);
create index prompt_open on prompt (opened) where closed is null;

-- The messages whose buttons answer a prompt.
create table prompt_post (
    source text not null,
    sender text not null,
    prompt integer not null,
    chat text not null,
    message_id text not null,
    text text not null,
    primary key (source, sender, prompt)
) strict;

create table muted (
    source text not null,
    sender text not null,
    primary key (source, sender)
) strict, without rowid;

-- What the console's conversations show, as a chat platform would keep it.
create table console_post (
    id integer primary key autoincrement,
    chat text not null,
    message_id text not null,
    at integer not null,
    author text not null,
    text text not null,
    quoted text,
    files text not null,
    edited integer not null default 0,
    reaction text,
    unique (chat, message_id)
) strict;
create index console_post_chat on console_post (chat);

-- Links to the console that have been used, until they would have expired.
create table console_link (
    token text primary key,
    expires integer not null
) strict, without rowid;

create table notice (
    id integer primary key,
    at integer not null,
    text text not null
) strict;

create table guest_value (
    guest text not null,
    key text not null,
    value text not null,
    primary key (guest, key)
) strict, without rowid;

create table guest_usage (
    guest text primary key,
    bytes integer not null
) strict, without rowid;
