-- What visitors asked of each model on each day, in UTC. It holds only counts. `model` is '' for
-- requests that were refused before they were read. `wait_s` is the sum over the takes.
CREATE TABLE usage (
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    takes INTEGER NOT NULL,
    visitors INTEGER NOT NULL,
    wait_s REAL NOT NULL,
    longest_wait_s REAL NOT NULL,
    refused_busy INTEGER NOT NULL,
    refused_limit INTEGER NOT NULL,
    PRIMARY KEY (day, model)
) WITHOUT ROWID;
