-- Codes match without regard to case, whatever locale the database was created with.
CREATE FUNCTION fold(code text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN lower(code COLLATE "und-x-icu");

CREATE TABLE organizations (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    orphan_serials text NOT NULL DEFAULT 'reject'
        CONSTRAINT orphan_rule_known CHECK (orphan_serials IN ('reject', 'warn')),
    delivery_gate boolean NOT NULL DEFAULT false,
    requester_may_approve boolean NOT NULL DEFAULT true,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX organizations_name_unique ON organizations (fold(name));

CREATE TABLE users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    organization_id uuid NOT NULL REFERENCES organizations,
    name text NOT NULL,
    roles text[] NOT NULL,
    password_hash text,
    locale text,
    disabled_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
-- Signing in asks for no organisation, so a name belongs to one user in all of them.
CREATE UNIQUE INDEX users_name_unique ON users (fold(name));
CREATE INDEX users_by_organization ON users (organization_id);

-- API tokens, browser sessions and one-time links. Only a hash of each secret is kept.
CREATE TABLE credentials (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES users,
    kind text NOT NULL CONSTRAINT credential_kind_known CHECK (kind IN ('TOKEN', 'SESSION', 'LINK')),
    secret_hash bytea NOT NULL UNIQUE,
    label text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz
);
CREATE INDEX credentials_by_user ON credentials (user_id);

CREATE TABLE rate_limits (
    key text PRIMARY KEY,
    hits integer NOT NULL,
    resets_at timestamptz NOT NULL
);

CREATE TABLE audit_events (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    organization_id uuid NOT NULL,
    actor_id uuid,
    actor_name text NOT NULL,
    client_ip text,
    action text NOT NULL,
    entity_type text NOT NULL,
    entity_id text NOT NULL,
    old_value jsonb,
    new_value jsonb,
    context jsonb,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX audit_events_by_entity ON audit_events (organization_id, entity_type, entity_id, id);
CREATE INDEX audit_events_by_organization ON audit_events (organization_id, id);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END
$$;
CREATE TRIGGER audit_events_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Work that is waiting or running. A task is deleted by the transaction that commits its result.
CREATE TABLE tasks (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    kind text NOT NULL,
    organization_id uuid NOT NULL REFERENCES organizations,
    subject_id uuid NOT NULL,
    attempt integer NOT NULL DEFAULT 0,
    interruptions integer NOT NULL DEFAULT 0,
    -- Null while the task waits.
    heartbeat_at timestamptz,
    -- An organisation has a few numbered slots, and a running task that takes turns holds one of them.
    takes_turns boolean NOT NULL,
    slot integer,
    progress jsonb,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX tasks_one_for_each_slot ON tasks (organization_id, slot);
CREATE INDEX tasks_by_subject ON tasks (subject_id);
