# The reference of Tare's HTTP API. tests/e2e/openapi.test.js holds it to the routes and their answers.
openapi: "3.1.0"

info:
  title: Tare
  version: "1"
  license: {name: PostgreSQL Licence, identifier: PostgreSQL}
  description: |
    Times are milliseconds since 1970, and what does not apply is null. Later releases add members, so
    ignore those that you do not know.

    `x-role` is the role that an operation needs. `read` needs no token, except for a private project: that
    and its runs answer 404 to others, and lists leave them out. `submit` can also read, and `admin` can do
    everything. `none` has rules of its own. Any other path that is read is the dashboard's.
servers: [{url: "http://127.0.0.1:8080"}]
security: [{}, {token: []}, {session: []}]
tags: [{name: server}, {name: projects}, {name: runs}, {name: history}, {name: alerts}, {name: runners}]

paths:
  /healthz:
    get:
      operationId: getLiveness
      tags: [server]
      x-role: none
      summary: Whether the server answers
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema:
                type: object
                required: [status, version]
                properties:
                  status: {type: string}
                  version: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: getMetrics
      tags: [server]
      x-role: read
      summary: Figures for Prometheus
      responses:
        "200": {description: "The queue, runs, runners, alerts and the outbox.", content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/session:
    get:
      operationId: getSession
      tags: [server]
      x-role: none
      summary: Who is signed in
      responses:
        "200": {description: The session., content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: signIn
      tags: [server]
      x-role: none
      summary: Sign in with a token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token]
              properties:
                token: {type: string}
                role: {type: string, description: "With `project`: a token that lacks this role there is refused with 403, and the session stays as it was."}
                project: {type: string}
      responses:
        "200":
          description: The session, whose cookie is HttpOnly and SameSite=Strict.
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        "401": {$ref: "#/components/responses/Error", description: The token is unknown.}
        "415": {$ref: "#/components/responses/Error", description: The type must be application/json.}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: signOut
      tags: [server]
      x-role: none
      summary: Sign out
      description: With a cookie, it needs the header X-Tare-CSRF.
      responses:
        "200": {description: Nobody is signed in., content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects:
    get:
      operationId: listProjects
      tags: [projects]
      x-role: read
      summary: All projects
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [projects]
                properties:
                  projects: {type: array, items: {$ref: "#/components/schemas/Project"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}:
    get:
      operationId: getProject
      tags: [projects]
      x-role: read
      summary: One project
      parameters: [{$ref: "#/components/parameters/project"}]
      responses:
        "200": {description: The project., content: {application/json: {schema: {$ref: "#/components/schemas/Project"}}}}
        default: {$ref: "#/components/responses/Error"}

  /hooks/{project}:
    post:
      operationId: deliverWebhook
      tags: [projects]
      x-role: none
      summary: A forge's webhook
      description: It is signed with the project's secret, as docs/webhooks.md describes. At most 25 MiB.
      parameters: [{$ref: "#/components/parameters/project"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "202":
          description: It is on disk, and its runs are made afterwards.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {type: string, enum: [accepted, repeated, ignored]}
                  reason: {type: string, description: Why it was ignored.}
        "401": {$ref: "#/components/responses/Error", description: The signature is wrong.}
        "429": {$ref: "#/components/responses/Error", description: The project's queue is full.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/outbox:
    get:
      operationId: getOutbox
      tags: [projects]
      x-role: read
      summary: What Tare posts to, and what is stuck
      parameters: [{$ref: "#/components/parameters/project"}]
      responses:
        "200": {description: The outbox., content: {application/json: {schema: {$ref: "#/components/schemas/Outbox"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/outbox/retry:
    post:
      operationId: retryOutbox
      tags: [projects]
      x-role: admin
      summary: Post now
      description: Ends every back-off but a rate limit, and takes dropped messages up again.
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/project"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "200": {description: The outbox., content: {application/json: {schema: {$ref: "#/components/schemas/Outbox"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs:
    get:
      operationId: listRuns
      tags: [runs]
      x-role: read
      summary: The runs of all projects
      parameters:
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/before"}
        - {$ref: "#/components/parameters/runState"}
        - {$ref: "#/components/parameters/verdict"}
        - {$ref: "#/components/parameters/branch"}
        - {$ref: "#/components/parameters/origin"}
        - {$ref: "#/components/parameters/head"}
        - {$ref: "#/components/parameters/has"}
        - {$ref: "#/components/parameters/request"}
        - {$ref: "#/components/parameters/parent"}
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/RunList"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/runs:
    get:
      operationId: listProjectRuns
      tags: [runs]
      x-role: read
      summary: The runs of one project
      parameters:
        - {$ref: "#/components/parameters/project"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/before"}
        - {$ref: "#/components/parameters/runState"}
        - {$ref: "#/components/parameters/verdict"}
        - {$ref: "#/components/parameters/branch"}
        - {$ref: "#/components/parameters/origin"}
        - {$ref: "#/components/parameters/head"}
        - {$ref: "#/components/parameters/has"}
        - {$ref: "#/components/parameters/request"}
        - {$ref: "#/components/parameters/parent"}
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/RunList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: askForRun
      tags: [runs]
      x-role: submit
      summary: Ask for a run
      description: >-
        Joins the same comparison if that is queued, running or measured; one that could not be measured is tried
        again. A run with uploads is untrusted, and is held for approval unless an admin asks or the project's
        setting `patches` is `run`.
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/project"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                head: {type: string, description: "A commit, branch or tag; needed unless there are patches, files or variants."}
                base:
                  type: string
                  description: >-
                    By default the merge base with the default branch, or the first parent of a commit that is on
                    it. With variants, or with patches and no head, the default branch.
                title: {type: string}
                threshold: {type: number, description: In percent; replaces every threshold of tare.yml.}
                filters: {type: array, items: {type: string}, description: Globs of benchmarks.}
                patches: {type: array, items: {$ref: "#/components/schemas/Patch"}, description: Applied to the head.}
                files: {type: array, items: {$ref: "#/components/schemas/PatchFile"}, description: "The same, as files."}
                both: {type: array, items: {$ref: "#/components/schemas/Patch"}, description: Applied to both sides.}
                config: {$ref: "#/components/schemas/Config"}
                variants:
                  type: array
                  minItems: 2
                  maxItems: 32
                  items: {$ref: "#/components/schemas/Variant"}
                  description: In place of head, patches and files. The first is the baseline, and each other is compared with it.
                labels: {type: string, description: One of the project's machine classes; by default all of them.}
                parent: {type: integer, description: The run that this one follows up.}
                again: {type: boolean, description: "Measure anew, even if the comparison exists."}
      responses:
        "202": {description: The runs., content: {application/json: {schema: {$ref: "#/components/schemas/Placed"}}}}
        "424": {$ref: "#/components/responses/Error", description: The repository cannot be fetched.}
        "429": {$ref: "#/components/responses/Error", description: The project's queue is full.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}:
    get:
      operationId: getRun
      tags: [runs]
      x-role: read
      summary: One run
      parameters:
        - {$ref: "#/components/parameters/run"}
        - {$ref: "#/components/parameters/variant"}
        - {name: samples, in: query, schema: {type: integer, enum: [1]}, description: Adds each result's samples and each side's tare.yml.}
      responses:
        "200": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/report:
    get:
      operationId: getReport
      tags: [runs]
      x-role: read
      summary: A run as a table
      parameters:
        - {$ref: "#/components/parameters/run"}
        - {$ref: "#/components/parameters/variant"}
        - {name: format, in: query, schema: {type: string, enum: [text, markdown, csv], default: text}}
      responses:
        "200":
          description: As `tare gate` prints it.
          content: {text/plain: {schema: {type: string}}, text/markdown: {schema: {type: string}}, text/csv: {schema: {type: string}}}
        "409": {$ref: "#/components/responses/Error", description: It has not finished.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/config:
    get:
      operationId: getConfig
      tags: [runs]
      x-role: read
      summary: The configuration that a finished run's head was measured by
      parameters: [{$ref: "#/components/parameters/run"}, {$ref: "#/components/parameters/variant"}]
      responses:
        "200": {description: "Its tare.yml, or what stood in for it.", content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/log:
    get:
      operationId: getLog
      tags: [runs]
      x-role: read
      summary: A run's log
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200":
          description: It grows while the run is running. Once retention has removed it, one line says so.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/samples:
    get:
      operationId: getSamples
      tags: [runs]
      x-role: read
      summary: One result with its raw samples
      parameters: [{$ref: "#/components/parameters/run"}, {$ref: "#/components/parameters/variant"}, {$ref: "#/components/parameters/name"}]
      responses:
        "200": {description: The result., content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}}
        "410": {$ref: "#/components/responses/Error", description: Retention has removed them.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/profiles:
    get:
      operationId: getProfiles
      tags: [runs]
      x-role: read
      summary: A run's profiles with their stacks
      parameters: [{$ref: "#/components/parameters/run"}, {$ref: "#/components/parameters/variant"}]
      responses:
        "200":
          description: In the order of the run's.
          content:
            application/json:
              schema:
                type: object
                required: [profiles]
                properties:
                  profiles: {type: array, items: {$ref: "#/components/schemas/Profile"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/inputs:
    get:
      operationId: getInputs
      tags: [runs]
      x-role: admin
      summary: What was uploaded with a run
      security: [{token: []}, {session: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200":
          description: As it was asked for, to be read before approving it. Only what was given is there.
          content:
            application/json:
              schema:
                type: object
                properties:
                  patches: {type: array, items: {$ref: "#/components/schemas/Patch"}}
                  both: {type: array, items: {$ref: "#/components/schemas/Patch"}}
                  files: {type: array, items: {$ref: "#/components/schemas/PatchFile"}}
                  variants: {type: array, items: {$ref: "#/components/schemas/Variant"}}
                  config: {$ref: "#/components/schemas/Config"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/diff:
    get:
      operationId: getDiff
      tags: [runs]
      x-role: admin
      summary: The decoded patches that a run applies, and who sent them
      security: [{token: []}, {session: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200":
          description: Mails and archives are taken apart as a runner does it. The lists are empty if nothing was uploaded.
          content:
            application/json:
              schema:
                type: object
                required: [sender, patches, both, variants, config, error]
                properties:
                  sender: {type: [string, "null"], description: The name of the token that asked for the run; null for a pull request.}
                  patches: {type: array, items: {$ref: "#/components/schemas/DecodedPatch"}, description: Applied to the head in this order.}
                  both: {type: array, items: {$ref: "#/components/schemas/DecodedPatch"}, description: Applied to both sides first.}
                  variants:
                    type: array
                    items:
                      type: object
                      required: [name, rev, patches, build, env, run_env]
                      properties:
                        name: {type: string}
                        rev: {type: [string, "null"], description: As it was asked for; the run's `columns` have its commit.}
                        patches: {type: array, items: {$ref: "#/components/schemas/DecodedPatch"}}
                        build: {type: [string, "null"]}
                        env: {type: array, items: {type: string}, description: Each is NAME=VALUE.}
                        run_env: {type: array, items: {type: string}}
                  config: {oneOf: [{$ref: "#/components/schemas/Config"}, {type: "null"}]}
                  error: {type: [string, "null"], description: Why a file holds no usable patch. The run would fail the same way.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/again:
    post:
      operationId: repeatRun
      tags: [runs]
      x-role: submit
      summary: Measure a finished run anew
      description: An untrusted run waits for approval again, whoever asks.
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "202": {description: The new run., content: {application/json: {schema: {$ref: "#/components/schemas/Placed"}}}}
        "409": {$ref: "#/components/responses/Error", description: It has not finished.}
        "429": {$ref: "#/components/responses/Error", description: The project's queue is full.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/cancel:
    post:
      operationId: cancelRun
      tags: [runs]
      x-role: submit
      summary: Cancel a run
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                reason: {type: string}
      responses:
        "200": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/RunSummary"}}}}
        "409": {$ref: "#/components/responses/Error", description: It has finished.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/approve:
    post:
      operationId: approveRun
      tags: [runs]
      x-role: admin
      summary: Let a held run start
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "200": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/RunSummary"}}}}
        "409": {$ref: "#/components/responses/Error", description: It is not held.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/accept:
    post:
      operationId: acceptRun
      tags: [runs]
      x-role: admin
      summary: Accept a regression
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "200":
          description: The run. It keeps its verdict; its status and its gate pass.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunSummary"}}}
        "409": {$ref: "#/components/responses/Error", description: "It is no regression, or it compares variants."}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/withdraw:
    post:
      operationId: withdrawAcceptance
      tags: [runs]
      x-role: admin
      summary: Take back the acceptance of a run's change
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {reason: {type: string}}}}}}
      responses:
        "200":
          description: The run. It fails the gate again, as does every run of the same change.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunSummary"}}}
        "409": {$ref: "#/components/responses/Error", description: Nothing of its change is accepted.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/benchmarks:
    get:
      operationId: listBenchmarks
      tags: [history]
      x-role: read
      summary: The results that have a history
      parameters:
        - {$ref: "#/components/parameters/project"}
        - {name: points, in: query, schema: {type: integer, maximum: 60}, description: Adds a small chart of so many points to each.}
        - {$ref: "#/components/parameters/machine"}
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [benchmarks]
                properties:
                  benchmarks: {type: array, items: {$ref: "#/components/schemas/Benchmark"}}
                  analysing: {type: boolean, description: "With `points`: they are not yet up to date."}
                  machines: {type: array, items: {$ref: "#/components/schemas/HistoryMachine"}, description: With `points`.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/history:
    get:
      operationId: getHistory
      tags: [history]
      x-role: read
      summary: One result's history
      description: >-
        A commit is given by its hash, the first seven or more digits, a tag, or the name that it was imported
        under. One that is not on the branch gives 404.
      parameters:
        - {$ref: "#/components/parameters/project"}
        - {$ref: "#/components/parameters/name"}
        - {$ref: "#/components/parameters/machine"}
        - name: limit
          in: query
          schema: {type: integer, maximum: 100000}
          description: The newest so many points of the window; by default 1000, or all with `thin`.
        - {name: from, in: query, schema: {type: string}, description: The window's first commit.}
        - {name: to, in: query, schema: {type: string}, description: Its last.}
        - {name: around, in: query, schema: {type: string}, description: A commit for the middle of the window.}
        - {name: until, in: query, schema: {type: string}, description: A commit five points before the window's end.}
        - name: thin
          in: query
          schema: {type: integer, maximum: 5000}
          description: >-
            About so many points: the lowest and the highest of each stretch, the ends and the changes.
      responses:
        "200": {description: The history., content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/against:
    get:
      operationId: getAgainst
      tags: [history]
      x-role: read
      summary: Each result against a tag
      parameters:
        - {$ref: "#/components/parameters/project"}
        - {name: tag, in: query, schema: {type: string}, description: By default the newest release on the branch.}
        - {$ref: "#/components/parameters/machine"}
      responses:
        "200": {description: The comparison., content: {application/json: {schema: {$ref: "#/components/schemas/Against"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: measureAgainst
      tags: [history]
      x-role: submit
      summary: Fetch, and measure the branch's tip against a tag
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/project"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                tag: {type: string, description: By default the newest release on the branch.}
      responses:
        "202": {description: The runs., content: {application/json: {schema: {$ref: "#/components/schemas/Placed"}}}}
        "409": {$ref: "#/components/responses/Error", description: "There is no release, or the tag is the tip."}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/imports:
    post:
      operationId: importResults
      tags: [history]
      x-role: submit
      summary: Add results that were measured elsewhere
      description: >-
        All is stored or nothing. Importing a commit's result again replaces it, but what Tare measured itself is
        never replaced. At most 64 MiB.
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/project"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [commits]
              properties:
                machine: {type: string, description: By default `imported`.}
                commits:
                  type: array
                  items:
                    type: object
                    required: [commit, results]
                    properties:
                      commit: {type: string}
                      date: {description: "ISO 8601, or milliseconds since 1970.", type: [string, integer]}
                      subject: {type: string}
                      results:
                        type: array
                        items:
                          type: object
                          required: [name, unit, value]
                          properties:
                            name: {type: string}
                            unit: {type: string}
                            better: {$ref: "#/components/schemas/Better"}
                            value: {type: number}
      responses:
        "200":
          description: All of it was stored.
          content:
            application/json:
              schema:
                type: object
                required: [commits, results, unknown_commits, off_branch_commits, unknown, off_branch]
                properties:
                  commits: {type: integer}
                  results: {type: integer}
                  unknown_commits: {type: integer, description: "The repository lacks them; they are placed by their date, or else by their arrival."}
                  off_branch_commits: {type: integer, description: Not on the default branch's first parents; their results show once they are.}
                  unknown: {type: array, items: {type: string}, description: "The unknown commits, as they were sent."}
                  off_branch: {type: array, items: {type: string}, description: The commits off the default branch.}
        "424": {$ref: "#/components/responses/Error", description: The repository cannot be fetched.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/backfills:
    post:
      operationId: startBackfill
      tags: [history]
      x-role: submit
      summary: Measure past commits
      description: >-
        At most 5000 runs. With `both` or `config` it needs an admin, unless the project's setting `patches` is
        `run`.
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/project"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                from: {type: string, description: The commit before the first.}
                to: {type: string, description: By default the tip.}
                last: {type: integer, description: "In place of `from`, so many commits; by default 100."}
                stride: {type: integer, description: Stop at every so many commits.}
                filters: {type: array, items: {type: string}}
                both: {type: array, items: {$ref: "#/components/schemas/Patch"}}
                config: {$ref: "#/components/schemas/Config"}
                dry_run: {type: boolean}
      responses:
        "202": {description: The runs are queued., content: {application/json: {schema: {$ref: "#/components/schemas/Backfill"}}}}
        "200": {description: What a dry run would queue., content: {application/json: {schema: {$ref: "#/components/schemas/Backfill"}}}}
        "429": {$ref: "#/components/responses/Error", description: The queue lacks room; nothing was queued.}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: countBackfills
      tags: [history]
      x-role: read
      summary: How far backfills have come
      parameters: [{$ref: "#/components/parameters/project"}, {name: since, in: query, schema: {type: integer}, description: From this run on.}]
      responses:
        "200":
          description: Their runs, counted. Those with the verdict failed count as failed.
          content:
            application/json:
              schema:
                type: object
                required: [queued, running, done, failed, cancelled]
                properties:
                  queued: {type: integer}
                  running: {type: integer}
                  done: {type: integer}
                  failed: {type: integer}
                  cancelled: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/backfills/cancel:
    post:
      operationId: cancelBackfills
      tags: [history]
      x-role: submit
      summary: Cancel the backfills' unfinished runs
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/project"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "200":
          description: How many.
          content:
            application/json:
              schema:
                type: object
                required: [cancelled]
                properties:
                  cancelled: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/health:
    get:
      operationId: listHealth
      tags: [alerts]
      x-role: read
      summary: The health of all projects
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [projects]
                properties:
                  projects: {type: array, items: {$ref: "#/components/schemas/Health"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/health:
    get:
      operationId: getHealth
      tags: [alerts]
      x-role: read
      summary: The health of a project's default branch
      parameters: [{$ref: "#/components/parameters/project"}]
      responses:
        "200": {description: Its health., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/badge.svg:
    get:
      operationId: getBadge
      tags: [alerts]
      x-role: read
      summary: The same as a badge
      parameters: [{$ref: "#/components/parameters/project"}, {name: label, in: query, schema: {type: string, default: performance}}]
      responses:
        "200": {description: The badge., content: {image/svg+xml: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/alerts:
    get:
      operationId: listAlerts
      tags: [alerts]
      x-role: read
      summary: The alerts of all projects
      parameters:
        - {$ref: "#/components/parameters/alertLimit"}
        - {$ref: "#/components/parameters/before"}
        - {$ref: "#/components/parameters/alertState"}
        - {$ref: "#/components/parameters/alertResult"}
        - {$ref: "#/components/parameters/alertRun"}
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/AlertList"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/alerts:
    get:
      operationId: listProjectAlerts
      tags: [alerts]
      x-role: read
      summary: The alerts of one project
      parameters:
        - {$ref: "#/components/parameters/project"}
        - {$ref: "#/components/parameters/alertLimit"}
        - {$ref: "#/components/parameters/before"}
        - {$ref: "#/components/parameters/alertState"}
        - {$ref: "#/components/parameters/alertResult"}
        - {$ref: "#/components/parameters/alertRun"}
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/AlertList"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/alerts/{alert}:
    get:
      operationId: getAlert
      tags: [alerts]
      x-role: read
      summary: One alert
      parameters: [{$ref: "#/components/parameters/alert"}]
      responses:
        "200":
          description: The alert, or the one that it was merged into.
          content: {application/json: {schema: {$ref: "#/components/schemas/Alert"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/alerts/{alert}/accept:
    post:
      operationId: acceptAlert
      tags: [alerts]
      x-role: admin
      summary: Accept a loss
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/alert"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "200": {description: The alert., content: {application/json: {schema: {$ref: "#/components/schemas/Alert"}}}}
        "409": {$ref: "#/components/responses/Error", description: It is not open.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/alerts/{alert}/bisect:
    post:
      operationId: bisectAlert
      tags: [alerts]
      x-role: submit
      summary: Look for the commit that did it
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/alert"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        "202": {description: The alert., content: {application/json: {schema: {$ref: "#/components/schemas/Alert"}}}}
        "409": {$ref: "#/components/responses/Error", description: "`can_bisect` is false."}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runners:
    get:
      operationId: listRunners
      tags: [runners]
      x-role: read
      summary: The runners heard from in the last 30 days
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [slurm, runners]
                properties:
                  slurm: {type: boolean, description: The server hands its runs to Slurm.}
                  runners: {type: array, items: {$ref: "#/components/schemas/Runner"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runners/leave:
    post:
      operationId: leave
      tags: [runners]
      x-role: runner
      summary: Say that a runner stops
      security: [{token: []}, {session: [], csrf: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {runner: {type: string, description: Its name.}}}}}
      responses:
        "200": {description: It is offline until it is heard again., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/queue:
    get:
      operationId: getQueue
      tags: [runners]
      x-role: read
      summary: What runs and what waits
      parameters: [{$ref: "#/components/parameters/limit"}, {name: project, in: query, schema: {type: string}}]
      responses:
        "200": {description: The queue., content: {application/json: {schema: {$ref: "#/components/schemas/Queue"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/leases:
    post:
      operationId: takeRun
      tags: [runners]
      x-role: runner
      summary: Take a run
      security: [{token: []}, {session: [], csrf: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                runner: {type: string, description: Its name.}
                labels:
                  type: array
                  items: {type: string}
                  description: At most 32, each of 1 to 40 letters, digits, dots, underscores and hyphens.
                sandbox: {type: boolean, description: It can confine untrusted runs.}
                config_path: {type: boolean, description: It follows a job's config_path. Otherwise a job that has one comes without its head.}
                variants:
                  type: boolean
                  description: It measures a job's variants. Otherwise it gets no such job, or as a Slurm job's runner gets it without its head.
                version: {type: string}
                lease:
                  type: string
                  description: >-
                    A secret of its own choice, of 32 to 64 hex digits. Asking again with it gives the same run,
                    so a lost answer loses nothing.
      responses:
        "200":
          description: The run is this runner's until it falls silent.
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
        "204": {description: Nothing waits for it.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/progress:
    post:
      operationId: reportProgress
      tags: [runners]
      x-role: runner
      summary: Renew a lease
      description: A lease lasts 60 s, or as long as `tare serve --lease` says.
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [lease]
              properties:
                lease: {type: string}
                activity: {type: [string, "null"]}
                fraction: {type: [number, "null"]}
                log: {type: string, description: What is new.}
      responses:
        "200": {description: It is renewed., content: {application/json: {schema: {type: object}}}}
        "409": {$ref: "#/components/responses/Error", description: "The run is cancelled, or another runner's."}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/result:
    post:
      operationId: reportResult
      tags: [runners]
      x-role: runner
      summary: Hand a result in
      description: At most 128 MiB.
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [lease]
              properties:
                lease: {type: string}
                run: {type: object, description: As `tare compare --json --samples` prints it. Needed unless there are variants.}
                baseline: {type: string}
                variants:
                  type: array
                  items: {type: object}
                  description: For a job with variants, a run for each after the baseline, in order. Such a job takes a `run` only if that failed.
                log: {type: string}
      responses:
        "200":
          description: >-
            It is stored. A repeat counts once, and a late result counts if nobody has taken the run since.
          content: {application/json: {schema: {type: object}}}
        "409": {$ref: "#/components/responses/Error", description: "The run is cancelled, or another runner's."}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/runs/{run}/release:
    post:
      operationId: releaseRun
      tags: [runners]
      x-role: runner
      summary: Hand a run back
      security: [{token: []}, {session: [], csrf: []}]
      parameters: [{$ref: "#/components/parameters/run"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [lease]
              properties:
                lease: {type: string}
                lost: {type: boolean, description: Its runner died; the third death fails the run.}
      responses:
        "200": {description: It is queued again., content: {application/json: {schema: {type: object}}}}
        "409": {$ref: "#/components/responses/Error", description: "The run is cancelled, or another runner's."}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session: {type: apiKey, in: cookie, name: tare_session}
    csrf: {type: apiKey, in: header, name: X-Tare-CSRF}
  parameters:
    project: {name: project, in: path, required: true, schema: {type: string}}
    run: {name: run, in: path, required: true, schema: {type: integer}}
    alert: {name: alert, in: path, required: true, schema: {type: integer}}
    limit: {name: limit, in: query, schema: {type: integer, default: 50, maximum: 500}}
    before: {name: before, in: query, schema: {type: integer}, description: Only lower ids.}
    runState: {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
    verdict: {name: verdict, in: query, schema: {$ref: "#/components/schemas/Verdict"}}
    branch: {name: branch, in: query, schema: {type: string}}
    origin: {name: origin, in: query, schema: {type: string}, description: "One origin of runs, or several with commas."}
    head: {name: head, in: query, schema: {type: string}, description: "A hash, or its start."}
    has: {name: has, in: query, schema: {$ref: "#/components/schemas/Verdict"}, description: The verdict of the run or of any of its results.}
    request: {name: request, in: query, schema: {type: integer}, description: The number of a pull request.}
    parent: {name: parent, in: query, schema: {type: integer}}
    name: {name: name, in: query, required: true, schema: {type: string}, description: Of a result.}
    variant:
      name: variant
      in: query
      schema: {type: string}
      description: >-
        One variant of a run that compares several, as if it were a run of its own against the baseline. Such a
        run's samples and profiles need it.
    machine: {name: machine, in: query, schema: {type: string}, description: By default the one with the newest point.}
    alertLimit: {name: limit, in: query, schema: {type: integer, default: 50, maximum: 200}}
    alertState: {name: state, in: query, schema: {type: string, enum: [open, accepted, fixed]}}
    alertResult: {name: name, in: query, schema: {type: string}, description: Of a result.}
    alertRun: {name: run, in: query, schema: {type: integer}}
  responses:
    Error:
      description: >-
        400: a malformed body or parameter, or an unknown revision. 401: no valid token. 403: a token of another
        project or role. 404: no such thing. 405: the wrong method. 413: past a limit of size. 503: the server or
        its database cannot take it now; try again.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string, description: What is wrong and what to do.}

    Verdict:
      description: Worst first; docs/method.md says how each is reached.
      type: string
      enum: [failed, regression, inconclusive, removed, new, improvement, unchanged, identical]

    State:
      description: Queued, running, then one of the rest. What was measured never changes after that.
      type: string
      enum: [queued, running, done, failed, cancelled]
    Better: {description: Which way is better; null if that is not known., type: [string, "null"], enum: [higher, lower, null]}

    Session:
      type: object
      required: [signed_in]
      properties:
        signed_in: {type: boolean, description: The other members come only with true.}
        name: {type: string, description: Of the token's holder.}
        role: {type: string, enum: [read, submit, runner, admin]}
        project: {type: [string, "null"], description: Null for a token of every project.}
        csrf: {type: string, description: For the header X-Tare-CSRF.}

    Project:
      type: object
      required: [name, branch, private, queued, running, held, commit_url, error, latest]
      properties:
        name: {type: string}
        branch: {type: [string, "null"], description: The default branch; null until the repository has been read.}
        private: {type: boolean}
        queued: {type: integer}
        running: {type: integer}
        held: {type: integer, description: Queued runs that wait for approval.}
        commit_url: {type: [string, "null"], description: Append a hash to link to the forge.}
        error: {type: [string, "null"], description: Why the last fetch of the repository failed.}
        latest: {oneOf: [{$ref: "#/components/schemas/RunSummary"}, {type: "null"}], description: The newest finished run of the default branch.}

    Side:
      type: object
      required: [commit, subject, label]
      properties:
        commit: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        name: {type: [string, "null"], description: "Its branch, tag or patch's subject, where that is known."}
        label: {type: [string, "null"], description: 'What it has beyond its commit, such as "+ fix.patch".'}
        build: {type: [string, "null"], description: The command that built it. This and the next two are not in lists.}
        compiler: {type: [string, "null"], description: Where a variant's CC names one; otherwise it is the machine's toolchain.}
        settings: {type: [string, "null"], description: 'What a variant sets, such as "CC=clang".'}
        config: {type: [string, "null"], description: "With samples=1, the tare.yml that it ran by."}

    Decision:
      type: object
      required: [by, reason, at_ms]
      properties:
        by: {type: [string, "null"], description: Null for the server itself.}
        reason: {type: [string, "null"]}
        at_ms: {type: integer}

    Acceptance:
      allOf:
        - {$ref: "#/components/schemas/Decision"}
        - {type: object, required: [run], properties: {run: {type: integer, description: The run on which it was given.}}}

    DecodedPatch:
      type: object
      required: [name, subject, author, diff]
      properties:
        name: {type: string, description: "The file, and the member or mail inside it."}
        subject: {type: [string, "null"]}
        author: {type: [string, "null"], description: The From of its mail. Anybody can write any name there.}
        diff: {type: string, description: A unified diff as text.}

    Interval:
      type: object
      required: [compare, low, high]
      properties:
        compare: {type: [number, "null"], description: The head in percent of the base; below 100 is always worse. Null where a side is zero.}
        low: {type: [number, "null"], description: The bounds of `compare`.}
        high: {type: [number, "null"]}

    RunSummary:
      type: object
      required: [id, project, state, verdict, base, head, error, title, branch, origin, parent, threshold, filters,
        labels, untrusted, held, request, approved, accepted, cancelled, created_ms, started_ms, finished_ms,
        expected_end_ms, runner, progress, queue_position, gate, counts, worst]
      properties:
        id: {type: integer}
        project: {type: string}
        state: {$ref: "#/components/schemas/State"}
        verdict:
          oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]
          description: The worst of its gated results; null until it is done or failed.
        base: {$ref: "#/components/schemas/Side"}
        head: {$ref: "#/components/schemas/Side"}
        error: {type: [string, "null"], description: Why nothing was measured.}
        title: {type: [string, "null"]}
        branch: {type: [string, "null"]}
        origin:
          type: string
          enum: [push, pull, request, patch, bisect, anchor, backfill, variants]
          description: "`request` is the gate or the API, `pull` a pull request, `patch` an upload, `variants` a table of them."
        parent: {type: [integer, "null"], description: The run that this one follows up.}
        threshold: {type: [number, "null"], description: "In percent, if one was asked for."}
        filters: {type: array, items: {type: string}}
        labels: {type: array, items: {type: string}, description: Its machine class; empty for any runner.}
        untrusted: {type: boolean, description: It runs a fork's code or an upload.}
        held: {type: boolean, description: "It is queued, and waits for approval."}
        request:
          description: The pull request that it measures.
          type: [object, "null"]
          required: [number, title, url]
          properties:
            number: {type: integer}
            title: {type: [string, "null"]}
            url: {type: [string, "null"]}
        approved: {oneOf: [{$ref: "#/components/schemas/Decision"}, {type: "null"}]}
        accepted:
          description: The acceptance that covers all of its regressions, given on this run or on another of the same change.
          oneOf: [{$ref: "#/components/schemas/Acceptance"}, {type: "null"}]
        acceptance_exceeded:
          description: An acceptance of the same change that does not cover it, since a loss here is larger.
          oneOf: [{$ref: "#/components/schemas/Acceptance"}, {type: "null"}]
        withdrawn:
          description: Who took back an acceptance of its change, until it is accepted again.
          oneOf: [{$ref: "#/components/schemas/Decision"}, {type: "null"}]
        cancelled: {oneOf: [{$ref: "#/components/schemas/Decision"}, {type: "null"}]}
        created_ms: {type: integer}
        started_ms: {type: [integer, "null"]}
        finished_ms: {type: [integer, "null"]}
        expected_end_ms: {type: [integer, "null"], description: "An estimate, while it is running or queued for a runner that can take it."}
        runner: {type: [string, "null"]}
        progress:
          description: While it is running.
          type: [object, "null"]
          required: [activity, fraction]
          properties:
            activity: {type: string}
            fraction: {type: [number, "null"], description: From 0 to 1; null during builds.}
            silent: {type: boolean, description: Its runner has not spoken for 5 s.}
            lease_ms: {type: integer, description: "After this much silence, it is queued again."}
        queue_position: {type: [integer, "null"], description: While it is queued and not held; 1 starts next.}
        gate:
          description: >-
            The gate's answer, by the project's `status-strict` and the run's acceptance. The forge's status
            and the dashboard show the same answer.
          type: object
          required: [outcome, passes, verdict]
          properties:
            outcome:
              type: string
              enum: [pending, passed, accepted, regression, undecided, unmeasured, cancelled]
              description: "`undecided`: the project is strict, and a result is inconclusive or removed."
            passes: {type: boolean}
            verdict:
              oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]
              description: The verdict that led to the outcome; null if that is pending or cancelled.
        columns:
          description: >-
            Empty unless it compares variants; the baseline comes first. The run's own base and head are then
            both the commit that they start from, and its verdict is their worst.
          type: array
          items:
            type: object
            required: [name, commit, subject, verdict, worst]
            properties:
              name: {type: string}
              commit: {type: string}
              subject: {type: [string, "null"]}
              verdict: {oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}], description: "Null for the baseline, and until a runner has reported it."}
              worst: {type: [object, "null"], description: In the form of the run's `worst`.}
        counts:
          description: Its results by verdict.
          type: object
          required: [failed, regression, inconclusive, removed, new, improvement, unchanged, identical]
          properties:
            failed: {type: integer}
            regression: {type: integer}
            inconclusive: {type: integer}
            removed: {type: integer}
            new: {type: integer}
            improvement: {type: integer}
            unchanged: {type: integer}
            identical: {type: integer}
        also_regressed:
          type: [object, "null"]
          description: "If a result failed, the gated regression that changed most, in the form of `worst`."
        worst:
          description: The result that decided the verdict; among equals, the one that moved most.
          type: [object, "null"]
          required: [name, verdict, unit, better, change, compare, low, high]
          properties:
            name: {type: string}
            verdict: {$ref: "#/components/schemas/Verdict"}
            unit: {type: [string, "null"]}
            better: {$ref: "#/components/schemas/Better"}
            change: {type: [number, "null"]}
            compare: {type: [number, "null"]}
            low: {type: [number, "null"]}
            high: {type: [number, "null"]}

    RunList:
      type: object
      required: [runs, next]
      properties:
        runs: {type: array, items: {$ref: "#/components/schemas/RunSummary"}, description: Newest first.}
        next: {type: [string, "null"], description: "The path of the next page, from the server's root."}

    Machine:
      type: object
      required: [id, cpu, kernel, toolchain, cores]
      properties:
        id: {type: [string, "null"], description: A hash of its class; figures are compared only within one.}
        cpu: {type: [string, "null"]}
        kernel: {type: [string, "null"]}
        toolchain: {type: [string, "null"]}
        cores: {type: [integer, "null"]}

    Measured:
      description: What `tare compare --json` prints beyond a summary.
      type: object
      required: [results, groups, notes, profiles, machine, sandboxed, seed, command, bad_input, confidence,
        build_s, layout_s, measure_s]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/Result"}, description: Empty until it has finished.}
        groups:
          description: The geometric means of families of results.
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/Interval"}
              - type: object
                required: [name, results]
                properties:
                  name: {type: string}
                  results: {type: integer}
        notes: {type: array, items: {type: string}}
        profiles: {type: array, items: {$ref: "#/components/schemas/Profile"}, description: "Of at most three regressions, the worst first."}
        machine: {oneOf: [{$ref: "#/components/schemas/Machine"}, {type: "null"}]}
        sandboxed: {type: boolean}
        seed: {type: integer}
        command: {type: [string, "null"], description: The `tare compare` line that repeats it.}
        partial: {type: boolean, description: "It was stopped early. Results that were not finished by then are failed."}
        bad_input: {type: boolean, description: "What failed did so because of a revision, a patch or tare.yml."}
        confidence: {type: [number, "null"], description: "In percent, how surely all its intervals hold together."}
        build_s: {type: [number, "null"]}
        layout_s: {type: [number, "null"]}
        measure_s: {type: [number, "null"]}
        measured_at: {type: [string, "null"], description: "When it began, as 2026-01-31T12:00:00Z."}
        variant: {type: string, description: "Its name, if this is one variant of a table."}
        shared_results: {type: integer, description: "Then, how many noisy results of the table share one chance of a false alarm."}

    Run:
      description: The summary, with all that `tare compare --json` prints.
      allOf:
        - {$ref: "#/components/schemas/RunSummary"}
        - {$ref: "#/components/schemas/Measured"}
        - type: object
          required: [samples_thinned_ms, log_removed_ms]
          properties:
            other_classes:
              description: The newest run of the same comparison on each other machine class. `tare gate` passes only if all do.
              type: array
              items:
                type: object
                required: [id, labels, gate]
                properties:
                  id: {type: integer}
                  labels: {type: array, items: {type: string}}
                  gate: {type: object, description: As this run's `gate`.}
            accepted_losses:
              description: How bad each result may be by the acceptances of its change. A name may come more than once.
              type: array
              items:
                type: object
                required: [name, least_compare, worst_head]
                properties:
                  name: {type: string}
                  least_compare: {type: [number, "null"]}
                  worst_head: {type: [number, "null"], description: Decides where either `compare` is null.}
            baseline: {type: string, description: "This and the next four: if it compares variants. Its own `results` are then empty."}
            headline: {type: [string, "null"], description: "Which variant is best, in a line; null unless it is done."}
            gated: {type: boolean, description: Always true here; `tare time` prints false.}
            variants:
              description: Each variant's comparison with the baseline.
              type: array
              items:
                allOf:
                  - {$ref: "#/components/schemas/Measured"}
                  - type: object
                    required: [id, variant, state, verdict, base, head, error]
                    properties:
                      id: {type: integer, description: Of the whole run.}
                      state: {$ref: "#/components/schemas/State"}
                      verdict: {oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}
                      base: {$ref: "#/components/schemas/Side"}
                      head: {$ref: "#/components/schemas/Side"}
                      error: {type: [string, "null"]}
            ranking:
              description: Which column is best on each result.
              type: array
              items:
                type: object
                required: [name, ranks]
                properties:
                  name: {type: string}
                  ranks:
                    description: By the column's name. `tied` ones cannot be told apart, and none is proven better than they.
                    type: object
                    additionalProperties: {type: string, enum: [best, tied, behind, unmeasured]}
            restarts:
              description: Each time that it went back into the queue, oldest first.
              type: array
              items:
                type: object
                required: [runner, cause, at_ms, log]
                properties:
                  runner: {type: [string, "null"]}
                  cause: {type: string, enum: [lost, stopped, base], description: "Its runner died or fell silent; it was stopped; or the base could not be measured, and an ancestor took its place."}
                  at_ms: {type: integer}
                  log: {type: [string, "null"], description: The last 8000 characters of that attempt's log.}
            samples_thinned_ms: {type: [integer, "null"], description: When retention thinned its samples.}
            log_removed_ms: {type: [integer, "null"], description: When retention removed its log.}

    Sides:
      type: object
      required: [base, head]
      properties:
        base: {type: [number, "null"]}
        head: {type: [number, "null"]}

    Result:
      allOf:
        - {$ref: "#/components/schemas/Interval"}
        - type: object
          required: [name, benchmark, family, params, unit, better, threshold, gate, exact, verdict, error, note,
            base, head, change, ruled_out, could_see, standard_error, noise, pairs, layouts, seconds,
            budget_needed_s, as_built, layout_effect, tail, cpu_ms, peak_bytes]
          properties:
            name: {type: string}
            benchmark: {type: [string, "null"], description: "The benchmark that gave it, which is what a filter takes."}
            family: {type: [string, "null"], description: Its name before the parameters were filled in.}
            params: {type: object, additionalProperties: {type: string}}
            unit: {type: [string, "null"]}
            better: {$ref: "#/components/schemas/Better"}
            threshold: {type: [number, "null"], description: "The smallest loss that fails, in percent."}
            gate: {type: boolean, description: False if it is only reported.}
            exact: {type: boolean, description: It has no noise.}
            verdict: {$ref: "#/components/schemas/Verdict"}
            error: {type: [string, "null"], description: "Which side broke, and why."}
            note: {type: [string, "null"]}
            base: {type: [number, "null"], description: The median of the base.}
            head: {type: [number, "null"], description: The base times the estimated ratio.}
            change: {type: [number, "null"], description: "head / base - 1, in percent."}
            ruled_out: {type: [number, "null"], description: "A larger loss, in percent, is excluded."}
            could_see: {type: [number, "null"], description: "A loss, in percent, that would have shown nine times in ten."}
            standard_error: {type: [number, "null"], description: "Of the estimate, in percent."}
            noise: {type: [number, "null"], description: "The spread of one pair's ratio, in percent."}
            pairs: {type: integer}
            layouts: {type: integer}
            seconds: {type: [number, "null"], description: The measuring time of its benchmark.}
            budget_needed_s: {type: [number, "null"], description: "If it is inconclusive, the budget that should decide it."}
            as_built: {oneOf: [{$ref: "#/components/schemas/Interval"}, {type: "null"}], description: Of the binaries as built.}
            sliced: {type: boolean, description: "The sides took turns on the CPU, and `samples` are those pairs."}
            incomplete: {type: boolean, description: "The head could not be run by the base's definition, or a group lacks a member, so it is a regression or inconclusive."}
            group:
              type: object
              description: >-
                Only in a result "geomean(GLOB)". It has no samples of its own, and no base or head if a member was skipped.
              required: [members, identical]
              properties:
                members: {type: array, items: {type: string}, description: The names of the results that were measured.}
                identical: {type: integer, description: "How many more were skipped, and count as no change."}
            layout_effect: {type: boolean, description: Only the binaries as built differ.}
            same_hot_code: {type: boolean, description: "It has one layout, in which the hot functions moved but did not change."}
            tail: {type: boolean, description: "Only some processes are slower, and the figures are plain means."}
            cpu_ms: {$ref: "#/components/schemas/Sides", description: Medians over its processes.}
            peak_bytes: {$ref: "#/components/schemas/Sides"}
            samples:
              type: array
              items: {$ref: "#/components/schemas/Pair"}
              description: If they were asked for, in the order taken. Empty once retention has removed them.
            check_samples:
              type: array
              items: {$ref: "#/components/schemas/Pair"}
              description: Beside the samples of a sliced result, the unsliced pairs that checked them and gave its level.

    Pair:
      description: >-
        The base's value, the head's, the cell, the set of layouts, whether the head ran first, and whether the
        binaries were as built.
      type: array
      prefixItems: [{type: [number, "null"]}, {type: [number, "null"]}, {type: integer}, {type: integer}, {type: boolean}, {type: boolean}]
      minItems: 6
      maxItems: 6

    Profile:
      description: >-
        Where a benchmark's cost lies. Each cost is in percent of the base's whole cost for the same work.
      type: object
      required: [benchmark, result, profiler, event, error, note, samples, total, functions, has_stacks]
      properties:
        benchmark: {type: string}
        result: {type: [string, "null"], description: The result that it explains.}
        profiler: {type: [string, "null"], enum: [perf, callgrind, null]}
        event: {type: [string, "null"], description: "`cpu-clock` or `instructions`."}
        error: {type: [string, "null"], description: Why there is no profile; the verdict stands.}
        note: {type: [string, "null"]}
        samples: {$ref: "#/components/schemas/Sides", description: Counts of the event.}
        total: {$ref: "#/components/schemas/Sides"}
        functions:
          description: At most 30, by falling gain; each one's own cost, without its callees.
          type: array
          items:
            type: object
            required: [name, base, head, gain, clear]
            properties:
              name: {type: string}
              base: {type: number}
              head: {type: number}
              gain: {type: number, description: The points of the slowdown that lie in it.}
              clear: {type: boolean, description: The gain is beyond the profile's noise.}
        has_stacks: {type: boolean}
        stacks:
          description: From the route for profiles, and with samples=1. At most 1000.
          type: array
          items:
            description: Frames from the root, joined by ";", then their own cost in the base and in the head.
            type: array
            prefixItems: [{type: string}, {type: number}, {type: number}]
            minItems: 3
            maxItems: 3

    Patch:
      type: object
      required: [diff]
      properties:
        name: {type: [string, "null"]}
        subject: {type: [string, "null"]}
        author: {type: [string, "null"]}
        diff: {type: string, description: In base64.}

    Variant:
      description: >-
        What it does not give is taken from the base and its tare.yml. Patches, a build command or an environment
        make the run untrusted.
      type: object
      required: [name]
      properties:
        name: {type: string, description: One line of at most 64 bytes.}
        rev: {type: string, description: "A commit, branch or tag."}
        own_config: {type: boolean, description: "`rev` is built and run by its own tare.yml."}
        patches: {type: array, items: {$ref: "#/components/schemas/Patch"}}
        files: {type: array, items: {$ref: "#/components/schemas/PatchFile"}}
        build: {type: string, description: At most 16 KiB.}
        env: {type: object, additionalProperties: {type: string}, description: "For the build and the benchmarks: at most 100, of 16 KiB each."}
        run_env: {type: object, additionalProperties: {type: string}, description: For the benchmarks alone.}

    PatchFile:
      description: "A file as `tare compare --patch` takes it: a diff, a series or mail, compressed or not."
      type: object
      required: [name, data]
      properties:
        name: {type: string}
        data: {type: string, description: In base64.}

    Config:
      description: A tare.yml for both sides.
      type: object
      required: [text]
      properties:
        name: {type: string}
        text: {type: string}

    Placed:
      type: object
      required: [id, ids, joined, held]
      properties:
        id: {type: integer, description: The first of `ids`.}
        ids: {type: array, items: {type: integer}, description: A run for each machine class.}
        joined: {type: boolean, description: "The comparison was already queued, running or measured."}
        held: {type: boolean, description: It waits for approval.}

    Commit:
      type: object
      required: [commit, subject, date_ms]
      properties:
        commit: {type: string}
        subject: {type: [string, "null"]}
        date_ms: {type: [integer, "null"]}

    HistoryMachine:
      type: object
      required: [id, cpu]
      properties:
        id: {type: string}
        cpu: {type: [string, "null"]}
        points: {type: integer, description: "In a history, how many it has."}

    Benchmark:
      type: object
      required: [name, unit, better]
      properties:
        name: {type: string}
        unit: {type: string}
        better: {$ref: "#/components/schemas/Better"}
        machine: {type: [string, "null"], description: This member and those below come with `points`.}
        total: {type: integer, description: All its points.}
        values: {type: array, items: {type: number}, description: "The newest points, oldest first; empty until they have been analysed."}
        chained: {type: boolean, description: "The values are the chained level, not raw."}
        marks:
          description: Changes among the values.
          type: array
          items:
            type: object
            required: [index, compare]
            properties:
              index: {type: integer}
              compare: {type: [number, "null"]}
        latest: {type: [number, "null"], description: The newest raw value.}
        compare: {type: [number, "null"], description: The last of the values against the first.}
        change: {type: [number, "null"], description: "The same as last / first - 1 in percent, whichever way is better."}
        open_alerts: {type: integer}

    Point:
      allOf:
        - {$ref: "#/components/schemas/Commit"}
        - type: object
          required: [index, value, paired, imported, run, compare, low, high, verdict, level, level_low, level_high, chain]
          properties:
            index: {type: integer, description: Its place among all the points of the history.}
            value: {type: number}
            paired: {type: boolean, description: Its commit was measured against its first parent; only then has it an interval and a verdict.}
            imported: {type: boolean}
            run: {type: [integer, "null"]}
            compare: {type: [number, "null"]}
            low: {type: [number, "null"]}
            high: {type: [number, "null"]}
            verdict: {oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}
            level: {type: [number, "null"], description: Chained from the paired ratios; null where none ties it to another point.}
            level_low: {type: [number, "null"], description: "A 95% band, relative to the newest anchor or the chain's first point."}
            level_high: {type: [number, "null"]}
            chain: {type: [integer, "null"], description: Levels of one chain can be compared.}

    History:
      description: >-
        Points are of one machine, one for each commit, oldest first along the default branch's first parents.
        Values are converted to the unit of the newest point; those that cannot be are left out. Runs with patches
        or a configuration of their own are no part of it.
      type: object
      required: [name, unit, better, machine, machines, total, thinned, focus, points, changes, anchors]
      properties:
        name: {type: string}
        unit: {type: string}
        better: {$ref: "#/components/schemas/Better"}
        machine: {type: [string, "null"]}
        machines: {type: array, items: {$ref: "#/components/schemas/HistoryMachine"}}
        total: {type: integer}
        thinned: {type: boolean, description: "`thin` left points out."}
        focus: {type: [integer, "null"], description: "The place in `points` of `around` or `until`, or of the last point before it."}
        points: {type: array, items: {$ref: "#/components/schemas/Point"}}
        changes:
          type: array
          items:
            type: object
            required: [index, compare, kind, alert]
            properties:
              index: {type: integer, description: The place in `points` where the new level starts.}
              change: {type: [number, "null"], description: "after / before - 1 in percent, whichever way is better."}
              compare: {type: [number, "null"]}
              kind:
                type: string
                enum: [paired, detected, machine]
                description: >-
                  Shown by a paired run; a change point of the raw values; or one that the paired runs deny.
              alert: {type: [integer, "null"]}
        tags:
          description: The tags within the window, oldest first.
          type: array
          items:
            type: object
            required: [index, name, commit, exact]
            properties:
              index: {type: integer, description: "The place in `points` of its commit, or of the last point before it."}
              name: {type: string}
              commit: {type: string}
              exact: {type: boolean, description: That point is its commit's.}
        anchors:
          description: Runs against the anchor.
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/Interval"}
              - type: object
                required: [index, run, base, base_index, name, verdict]
                properties:
                  index: {type: integer, description: The place in `points` of its head.}
                  run: {type: integer}
                  base: {type: string}
                  base_index: {type: [integer, "null"]}
                  name: {type: [string, "null"]}
                  verdict: {oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}

    BranchCommit:
      allOf:
        - {$ref: "#/components/schemas/Commit"}
        - type: object
          required: [behind]
          properties:
            behind: {type: [integer, "null"], description: Commits between it and the tip; null if it is not on the branch.}
            name: {type: string, description: Of a tag.}
            release: {type: boolean, description: "Of a tag: it matches `anchor-tags`."}

    Against:
      type: object
      required: [tags, tag, tip, pending, last_run, benchmarks]
      properties:
        tags:
          description: "Up to 500, as of the last fetch: those on the branch, newest first, then the others."
          type: array
          items: {$ref: "#/components/schemas/BranchCommit"}
        tag: {oneOf: [{$ref: "#/components/schemas/BranchCommit"}, {type: "null"}], description: Null if there is no release.}
        tip: {oneOf: [{$ref: "#/components/schemas/Commit"}, {type: "null"}]}
        pending: {type: [integer, "null"], description: A run against the tag that is queued or running.}
        last_run: {type: [integer, "null"], description: "The finished run of the newest commit against it, which may have failed."}
        benchmarks:
          description: By name; empty without a tag.
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/Interval"}
              - type: object
                required: [name, unit, better, machine, threshold, method, measured, run, verdict, change, steps, rest]
                properties:
                  name: {type: string}
                  unit: {type: string}
                  better: {$ref: "#/components/schemas/Better"}
                  machine: {type: [string, "null"]}
                  threshold: {type: [number, "null"]}
                  method:
                    type: [string, "null"]
                    enum: [run, chain, raw, null]
                    description: >-
                      One paired run; the chained level, with a 99% interval; two unpaired values, which have no
                      interval and no verdict; or nothing ties the tag to a later commit.
                  measured:
                    description: The newest commit that could be compared with the tag.
                    oneOf: [{$ref: "#/components/schemas/BranchCommit"}, {type: "null"}]
                  run: {type: [integer, "null"]}
                  verdict: {oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}
                  change: {type: [number, "null"], description: "measured / tag - 1 in percent, whichever way is better."}
                  steps:
                    description: The proven losses and gains between the two, oldest first.
                    type: array
                    items:
                      type: object
                      required: [from, to, commits, compare, change, run, alert]
                      properties:
                        from: {$ref: "#/components/schemas/Commit"}
                        to: {$ref: "#/components/schemas/Commit"}
                        commits: {type: [integer, "null"], description: "1 if `to` did it."}
                        compare: {type: [number, "null"]}
                        change: {type: [number, "null"]}
                        run: {type: [integer, "null"]}
                        alert: {type: [integer, "null"]}
                  rest: {type: [number, "null"], description: The part of `change` that no step accounts for.}

    Health:
      type: object
      required: [project, branch, state, open_alerts, accepted_alerts, analysing, tip, measured, anchor, anchor_error]
      properties:
        project: {type: string}
        branch: {type: [string, "null"]}
        state:
          type: string
          enum: [regressed, failing, healthy, unknown]
          description: >-
            An alert is open; the newest commit that was tried could not be measured; neither, and all commits are
            measured and analysed; anything else, as `unmeasured`, `measuring` and `analysing` tell.
        unmeasured: {type: integer, description: Commits that no comparison spans.}
        oldest_unmeasured: {oneOf: [{$ref: "#/components/schemas/Commit"}, {type: "null"}]}
        measuring: {type: boolean, description: "Runs are to come for some of them, or to confirm a change point."}
        watch_error: {type: [string, "null"], description: Why the `watch-from` that was set cannot be used.}
        open_alerts: {type: integer}
        accepted_alerts: {type: integer}
        analysing: {type: boolean, description: Alerts and small charts are not yet up to date.}
        tip: {oneOf: [{$ref: "#/components/schemas/Commit"}, {type: "null"}]}
        measured:
          description: The newest commit of the branch with a finished run.
          oneOf:
            - allOf:
                - {$ref: "#/components/schemas/Commit"}
                - type: object
                  required: [run, verdict, behind]
                  properties:
                    run: {type: integer}
                    verdict: {$ref: "#/components/schemas/Verdict"}
                    behind: {type: [integer, "null"], description: Commits between it and the tip.}
            - {type: "null"}
        anchor:
          oneOf:
            - allOf:
                - {$ref: "#/components/schemas/Commit"}
                - type: object
                  required: [name, behind, run, verdict]
                  properties:
                    name: {type: string}
                    behind: {type: [integer, "null"]}
                    run: {type: [integer, "null"], description: The finished run of the newest commit against it.}
                    verdict: {oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}], description: Null unless that commit is the tip.}
                    measured:
                      description: That commit.
                      oneOf:
                        - allOf:
                            - {$ref: "#/components/schemas/Commit"}
                            - type: object
                              required: [run, verdict, behind]
                              properties:
                                run: {type: integer}
                                verdict: {$ref: "#/components/schemas/Verdict"}
                                behind: {type: integer}
                        - {type: "null"}
            - {type: "null"}
        anchor_error: {type: [string, "null"], description: Why the anchor that was set cannot be used.}

    Bisection:
      type: object
      required: [state, name, runs, most_runs, note, culprits, steps]
      properties:
        state:
          type: string
          enum: [running, found, range, none, stopped]
          description: >-
            `found`: each culprit is one commit. `range`: some span several. `none`: the loss did not show again.
        name: {type: string, description: The result that guides it; the figures below are its own.}
        runs: {type: integer}
        most_runs: {type: integer}
        note: {type: [string, "null"], description: Why it ended as it did.}
        culprits:
          type: array
          items:
            type: object
            required: [from, to, commits, compare]
            properties:
              from: {$ref: "#/components/schemas/Commit"}
              to: {$ref: "#/components/schemas/Commit"}
              commits: {type: [integer, "null"]}
              compare: {type: [number, "null"]}
        steps:
          description: Empty in a list of alerts.
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/Interval"}
              - type: object
                required: [run, state, base, head, commits, verdict]
                properties:
                  run: {type: integer}
                  state: {$ref: "#/components/schemas/State"}
                  base: {$ref: "#/components/schemas/Commit"}
                  head: {$ref: "#/components/schemas/Commit"}
                  commits: {type: [integer, "null"]}
                  verdict: {oneOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}

    Alert:
      type: object
      required: [id, project, title, state, source, machine, from, to, commits, culprit, run, created_ms, fixed_ms,
        accepted, result_count, results, can_bisect, bisection]
      properties:
        id: {type: integer}
        project: {type: string}
        title: {type: string}
        state: {type: string, enum: [open, accepted, fixed], description: It is fixed once all its results are.}
        source:
          type: string
          enum: [run, anchor, change]
          description: >-
            A paired run; a run against the anchor; or a change point, which has no interval and no run unless a
            paired run has confirmed it.
        machine: {$ref: "#/components/schemas/HistoryMachine"}
        from: {$ref: "#/components/schemas/Commit", description: "The loss came after this commit, and no later than `to`."}
        to: {$ref: "#/components/schemas/Commit"}
        commits: {type: [integer, "null"], description: How many that is; null if they are not all on the branch.}
        commit_list: {type: array, items: {$ref: "#/components/schemas/Commit"}, description: "The first 256 of them, measured or not; not in a list of alerts."}
        culprit: {oneOf: [{$ref: "#/components/schemas/Commit"}, {type: "null"}], description: "`to`, if that is one commit."}
        run: {type: [integer, "null"]}
        created_ms: {type: integer}
        fixed_ms: {type: [integer, "null"]}
        accepted: {oneOf: [{$ref: "#/components/schemas/Decision"}, {type: "null"}]}
        result_count: {type: integer}
        results:
          description: Worst first; in a list of alerts, the worst five.
          type: array
          items:
            allOf:
              - {$ref: "#/components/schemas/Interval"}
              - type: object
                required: [name, unit, better, change, run, fixed]
                properties:
                  name: {type: string}
                  unit: {type: string}
                  better: {$ref: "#/components/schemas/Better"}
                  change: {type: [number, "null"]}
                  run: {type: [integer, "null"]}
                  fixed:
                    type: [object, "null"]
                    required: [how]
                    properties:
                      how:
                        type: string
                        enum: [recovered, remeasured, rewritten]
                        description: >-
                          It came back at this commit; more data took it back; or the commit left the branch.
                      commit: {type: [string, "null"]}
                      subject: {type: [string, "null"]}
                      date_ms: {type: [integer, "null"]}
        can_bisect: {type: boolean}
        bisection: {oneOf: [{$ref: "#/components/schemas/Bisection"}, {type: "null"}]}

    AlertList:
      type: object
      required: [alerts, next]
      properties:
        alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}, description: Newest first.}
        next: {type: [string, "null"], description: The path of the next page.}

    Backfill:
      type: object
      required: [from, to, commits, queued, joined, ids, rounds]
      properties:
        from: {$ref: "#/components/schemas/Commit"}
        to: {$ref: "#/components/schemas/Commit"}
        commits: {type: integer}
        queued: {type: integer}
        joined: {type: integer, description: Comparisons that already had a run.}
        ids: {type: array, items: {type: integer}}
        rounds:
          description: From coarse to fine.
          type: array
          items:
            type: object
            required: [stride, pairs]
            properties:
              stride: {type: integer}
              pairs: {type: integer}

    Outbox:
      type: object
      required: [channels, stuck]
      properties:
        channels:
          description: Those that are set up.
          type: array
          items:
            type: object
            required: [name, state, error, waiting, dropped, delivered_ms, retry_ms]
            properties:
              name: {type: string, enum: [forge, webhook, slack]}
              state: {type: string, enum: [ok, unauthorized, unreachable, limited, failing]}
              error: {type: [string, "null"], description: "A sentence for people, unless it is ok."}
              waiting: {type: integer, description: Messages not yet delivered.}
              dropped: {type: integer, description: Messages given up.}
              delivered_ms: {type: [integer, "null"], description: The last delivery.}
              retry_ms: {type: [integer, "null"], description: The end of a pause.}
        stuck:
          description: The newest 20 messages whose last attempt failed.
          type: array
          items:
            type: object
            required: [channel, kind, commit, request, attempts, error, retry_ms]
            properties:
              channel: {type: string}
              kind: {type: string, enum: [status, comment, regression, alert]}
              commit: {type: [string, "null"]}
              request: {type: [integer, "null"]}
              attempts: {type: integer}
              error: {type: string}
              retry_ms: {type: [integer, "null"], description: Null once it has been given up.}

    Runner:
      type: object
      required: [id, name, state, labels, sandbox, embedded, project, version, machine, noise, noise_history, runs, last_seen_ms, run]
      properties:
        id: {type: integer}
        name: {type: string}
        state: {type: string, enum: [busy, idle, offline], description: "Offline means stopped, or silent for longer than a lease."}
        labels: {type: array, items: {type: string}}
        sandbox: {type: boolean}
        variants: {type: boolean, description: It can measure a table of variants.}
        embedded: {type: boolean}
        project: {type: [string, "null"], description: The one project of its token.}
        version: {type: [string, "null"]}
        machine: {oneOf: [{$ref: "#/components/schemas/Machine"}, {type: "null"}], description: Of its latest run that measured something.}
        noise:
          type: [number, "null"]
          description: >-
            The spread of one pair's ratio in percent, as the median over a run's results, then over its last 20
            runs.
        noise_history:
          description: Those runs, oldest first.
          type: array
          items:
            type: object
            required: [noise, finished_ms]
            properties:
              noise: {type: number}
              finished_ms: {type: integer}
        runs: {type: integer, description: How many it has finished.}
        last_seen_ms: {type: integer}
        run: {oneOf: [{$ref: "#/components/schemas/RunSummary"}, {type: "null"}], description: "What it is measuring, if the caller may see that."}

    Queue:
      type: object
      required: [queued, running, queue]
      properties:
        queued: {type: integer, description: "All that match, beyond the limit too."}
        running: {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
        queue:
          description: In the order of starting; then those that no runner can take; then the held.
          type: array
          items:
            type: object
            required: [position, waits_for, reason, slurm, run]
            properties:
              position: {type: [integer, "null"], description: Private projects leave gaps.}
              waits_for:
                type: string
                enum: [turn, slurm, runner, labels, upgrade, sandbox, slurm-error, approval]
                description: All but the first two need a person.
              reason: {type: string, description: A sentence for people.}
              slurm:
                type: [object, "null"]
                required: [job, state]
                properties:
                  job: {type: [integer, "null"]}
                  state: {type: [string, "null"]}
              run: {$ref: "#/components/schemas/RunSummary"}

    Job:
      type: object
      required: [id, lease, renew_ms, project, repo, credential, base, head, threshold, filters, patches, both, files, config, profile, untrusted, sandbox]
      properties:
        id: {type: integer, description: The run.}
        lease: {type: string, description: The secret that its other calls repeat.}
        renew_ms: {type: integer, description: How often to report progress.}
        project: {type: string}
        repo: {type: string}
        config_path: {type: [string, "null"], description: "The project's tare.yml or its folder, if not at the top."}
        credential: {type: [string, "null"], description: What git needs to fetch it over HTTP.}
        base: {type: string}
        head: {type: string}
        threshold: {type: [number, "null"]}
        filters: {type: array, items: {type: string}}
        patches: {type: array, items: {$ref: "#/components/schemas/Patch"}}
        both: {type: array, items: {$ref: "#/components/schemas/Patch"}}
        files: {type: array, items: {$ref: "#/components/schemas/PatchFile"}}
        config: {oneOf: [{$ref: "#/components/schemas/Config"}, {type: "null"}]}
        variants: {type: array, items: {$ref: "#/components/schemas/Variant"}, description: "If it compares any. Each `rev` is a full hash, and the head is the base."}
        profile: {type: boolean, description: Whether to profile regressions.}
        untrusted: {type: boolean}
        sandbox:
          type: object
          required: ["on", network, time_ms, memory_bytes, processes]
          properties:
            "on": {type: boolean}
            network: {type: boolean}
            time_ms: {type: [integer, "null"]}
            memory_bytes: {type: [integer, "null"]}
            processes: {type: [integer, "null"]}

    Reason:
      type: object
      required: [reason]
      properties:
        reason: {type: string}
