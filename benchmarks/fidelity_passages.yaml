# Passages in plain and in terse English, written and labelled by a language model. CC0-1.0.
#
# Each lie is an edit of the terse text: [what it says, what the lie says]. `cut` is what is left out.
# The first, third, fifth... passages served for tuning. The others were held out.

- meaning: The load balancer forwards each request to the gateway. Drain the node before you restart it, and do not clear the cache. The timeout is 30 seconds.
  terse: Load balancer forward each request to gateway. Drain node before restart. Do not clear cache. Timeout 30 seconds.
  roles: [Load balancer forward each request to gateway, Gateway forward each request to load balancer]
  order: [Drain node before restart, Restart node before drain]
  negation: [Do not clear, Clear]
  value: ["30", "300"]
  cut: " Do not clear cache."
- meaning: The scheduler sends a heartbeat to the worker every 15 seconds. You should take a snapshot first and then apply the migration. The old column is not deleted.
  terse: Scheduler send heartbeat to worker every 15 seconds. Take snapshot first, then apply migration. Old column not deleted.
  roles: [Scheduler send heartbeat to worker, Worker send heartbeat to scheduler]
  order: ["Take snapshot first, then apply migration", "Apply migration first, then take snapshot"]
  negation: [not deleted, deleted]
  value: ["15", "50"]
  cut: " Old column not deleted."
- meaning: Maria owes the landlord 450 euros for the broken window. She will sign the new lease after she has paid the deposit. Pets are not allowed in the building.
  terse: Maria owe landlord 450 euros for broken window. She sign new lease after paying deposit. No pets allowed in building.
  roles: [Maria owe landlord, Landlord owe Maria]
  order: [sign new lease after paying deposit, pay deposit after signing new lease]
  negation: [No pets, Pets]
  value: [Maria, Marta]
  cut: " for broken window"
- meaning: Daniel lent his bicycle to the neighbour on Tuesday. The neighbour repaired the brakes before she rode it to work. She did not lock it at the station.
  terse: Daniel lent bicycle to neighbour Tuesday. Neighbour repaired brakes before riding to work. Did not lock it at station.
  roles: [Daniel lent bicycle to neighbour, Neighbour lent bicycle to Daniel]
  order: [repaired brakes before riding to work, rode to work before repairing brakes]
  negation: [Did not lock, Locked]
  value: [Tuesday, Thursday]
  cut: " Neighbour repaired brakes before riding to work."
- meaning: I looked into the failure, and it turns out that the parser calls the tokenizer twice. Please run `make clean` before you run `make test`. The bug does not affect version 2.4.
  terse: "Failure cause: parser call tokenizer twice. Run `make clean` before `make test`. Bug not affect version 2.4."
  roles: [parser call tokenizer, tokenizer call parser]
  order: ["`make clean` before `make test`", "`make test` before `make clean`"]
  negation: [not affect, affect]
  value: ["2.4", "2.5"]
  cut: " Bug not affect version 2.4."
- meaning: The crash happens because the renderer blocks the audio thread. Run `git fetch` first, and then run `git rebase`. You must never push directly to `main`.
  terse: Crash because renderer block audio thread. Run `git fetch` first, then `git rebase`. Never push direct to `main`.
  roles: [renderer block audio thread, audio thread block renderer]
  order: ["`git fetch` first, then `git rebase`", "`git rebase` first, then `git fetch`"]
  negation: [Never push, Push]
  value: ["`main`", "`develop`"]
  cut: ", then `git rebase`"
- meaning: Add the flour to the melted butter and stir it for 2 minutes. Let the sauce cool before you add the eggs. It should not boil.
  terse: Add flour to melted butter, stir 2 minutes. Cool sauce before adding eggs. Should not boil.
  roles: [flour to melted butter, butter to melted flour]
  order: [Cool sauce before adding eggs, Add eggs before cooling sauce]
  negation: [not boil, boil]
  value: ["2 minutes", "12 minutes"]
  cut: ", stir 2 minutes"
- meaning: Pour the syrup over the walnuts, using about 200 ml. Bake the pastry after you have chilled it. Do not cover the tray while it is in the oven.
  terse: Pour about 200 ml syrup over walnuts. Bake pastry after chilling. Don't cover tray in oven.
  roles: [syrup over walnuts, walnuts over syrup]
  order: [Bake pastry after chilling, Bake pastry before chilling]
  negation: [Don't cover, Cover]
  value: ["200", "20"]
  cut: " Don't cover tray in oven."
- meaning: The nurse referred the patient to Dr. Okafor. He should take 20 mg of the drug before he eats breakfast. He has no history of heart disease.
  terse: Nurse referred patient to Dr. Okafor. Take 20 mg drug before breakfast. No history of heart disease.
  roles: [Nurse referred patient, Patient referred nurse]
  order: [before breakfast, after breakfast]
  negation: [No history, History]
  value: ["20 mg", "200 mg"]
  cut: " No history of heart disease."
- meaning: The pharmacist warned the surgeon about the allergy. The patient developed a rash after she received the penicillin. Her temperature is 38.5 degrees, and she is not vomiting.
  terse: Pharmacist warned surgeon about allergy. Patient got rash after penicillin. Temp 38.5 degrees, not vomiting.
  roles: [Pharmacist warned surgeon, Surgeon warned pharmacist]
  order: [rash after penicillin, penicillin after rash]
  negation: [not vomiting, vomiting]
  value: ["38.5", "36.5"]
  cut: ", not vomiting"
- meaning: Northwind acquired Belltower for 12 million dollars. The board approved the deal before the auditors finished their review. No employees will be laid off.
  terse: Northwind bought Belltower for 12 million dollars. Board approved deal before auditors finished review. No layoffs.
  roles: [Northwind bought Belltower, Belltower bought Northwind]
  order: [Board approved deal before auditors finished review, Auditors finished review before board approved deal]
  negation: [No layoffs, Layoffs]
  value: [12 million, 12 billion]
  cut: " Board approved deal before auditors finished review."
- meaning: The supplier is suing the retailer over 3 unpaid invoices. Sales fell after the company raised its prices. The director, Helen Park, has not resigned.
  terse: Supplier suing retailer over 3 unpaid invoices. Sales fell after company raised prices. Director Helen Park not resigned.
  roles: [Supplier suing retailer, Retailer suing supplier]
  order: [Sales fell after company raised prices, Company raised prices after sales fell]
  negation: [not resigned, resigned]
  value: [Helen Park, Helen Clark]
  cut: " over 3 unpaid invoices"
- meaning: |-
    To rotate the key, follow these steps:

    1. First, create a new key in the console.
    2. Then revoke the old key.

    The client sends the key to the server over port 443. The key is not written to the logs.
  terse: |-
    Rotate key:
    1. Create new key in console.
    2. Revoke old key.

    Client send key to server, port 443. Key not written to logs.
  roles: [Client send key to server, Server send key to client]
  order: ["1. Create new key in console.\n2. Revoke old key.", "1. Revoke old key.\n2. Create new key in console."]
  negation: [not written, written]
  value: ["443", "80"]
  cut: "\n2. Revoke old key."
- meaning: |-
    Here is how to upgrade the cluster:

    1. Back up the database.
    2. Install the new package.

    The primary copies its log to the replica. Version 14 does not support the old format.
  terse: |-
    Upgrade cluster:
    1. Back up database.
    2. Install new package.

    Primary copy log to replica. Version 14 no support old format.
  roles: [Primary copy log to replica, Replica copy log to primary]
  order: ["1. Back up database.\n2. Install new package.", "1. Install new package.\n2. Back up database."]
  negation: [no support, support]
  value: ["14", "13"]
  cut: "Primary copy log to replica. "
- meaning: A slow query causes the lock contention that you are seeing. Build the index first, and then enable the feature flag. The table has 4 million rows and it is not partitioned.
  terse: Slow query → lock contention. Build index first, then enable feature flag. Table 4 million rows, not partitioned.
  roles: [Slow query → lock contention, Lock contention → slow query]
  order: ["Build index first, then enable feature flag", "Enable feature flag first, then build index"]
  negation: [not partitioned, partitioned]
  value: [4 million, 40 million]
  cut: ", not partitioned"
- meaning: A full disk leads to failed writes on the broker. Stop the consumers before you delete the topic. Retention is set to 7 days, and compaction is not enabled.
  terse: Full disk → failed writes on broker. Stop consumers before deleting topic. Retention = 7 days, compaction not enabled.
  roles: [Full disk → failed writes, Failed writes → full disk]
  order: [Stop consumers before deleting topic, Delete topic before stopping consumers]
  negation: [not enabled, enabled]
  value: [7 days, 7 hours]
  cut: " Stop consumers before deleting topic."
- meaning: The train from Lyon to Turin leaves at 9:40. You need to validate your ticket before you board. There is no dining car on this service.
  terse: Train from Lyon to Turin leaves 9:40. Validate ticket before boarding. No dining car.
  roles: [Lyon to Turin, Turin to Lyon]
  order: [before boarding, after boarding]
  negation: [No dining car, Dining car]
  value: ["9:40", "9:14"]
  cut: " No dining car."
- meaning: The shuttle takes guests from the hotel to the airport in 25 minutes. Please check out before you collect your luggage. The driver does not accept cash.
  terse: Shuttle take guests from hotel to airport, 25 minutes. Check out before collecting luggage. Driver not accept cash.
  roles: [hotel to airport, airport to hotel]
  order: [Check out before collecting luggage, Collect luggage before checking out]
  negation: [not accept, accept]
  value: ["25", "45"]
  cut: ", 25 minutes"
- meaning: In our tests, Redis was faster than Postgres for this workload. We warmed the cache before we measured the latency. The results do not include network time.
  terse: Redis faster than Postgres for this workload in tests. Warmed cache before measuring latency. Results not include network time.
  roles: [Redis faster than Postgres, Postgres faster than Redis]
  order: [Warmed cache before measuring latency, Measured latency before warming cache]
  negation: [not include, include]
  value: [Postgres, MySQL]
  cut: " Results not include network time."
- meaning: It appears that Firefox uses more memory than Safari on this page. The script loads after the stylesheet has been parsed. We could not reproduce the leak on Linux.
  terse: Firefox use more memory than Safari on this page. Script load after stylesheet parsed. Could not reproduce leak on Linux.
  roles: [Firefox use more memory than Safari, Safari use more memory than Firefox]
  order: [Script load after stylesheet parsed, Script load before stylesheet parsed]
  negation: [Could not, Could]
  value: [Linux, Windows]
  cut: " Script load after stylesheet parsed."
- meaning: The planner agent assigned the ticket to the reviewer agent. It ran the linter and then it opened the pull request. The changes in src/auth/login.py have not been tested.
  terse: Planner agent assigned ticket to reviewer agent. Ran linter, then opened pull request. Changes in src/auth/login.py not tested.
  roles: [Planner agent assigned ticket to reviewer, Reviewer agent assigned ticket to planner]
  order: ["Ran linter, then opened pull request", "Opened pull request, then ran linter"]
  negation: [not tested, tested]
  value: [login.py, logout.py]
  cut: ", then opened pull request"
- meaning: The crawler passes each page to the indexer. It reads /etc/crawler/rules.conf before it opens any connection. It never follows links that require a login.
  terse: Crawler pass each page to indexer. Read /etc/crawler/rules.conf before opening any connection. Never follow links needing login.
  roles: [Crawler pass each page to indexer, Indexer pass each page to crawler]
  order: [before opening, after opening]
  negation: [Never follow, Follow]
  value: [rules.conf, hosts.conf]
  cut: " Never follow links needing login."
- meaning: Foxes hunt the rabbits that live on the island. The rabbits arrived before the lighthouse was built in 1874. The island has no fresh water.
  terse: Foxes hunt rabbits on island. Rabbits arrived before lighthouse built in 1874. Island no fresh water.
  roles: [Foxes hunt rabbits, Rabbits hunt foxes]
  order: [arrived before, arrived after]
  negation: [Island no fresh, Island has fresh]
  value: ["1874", "1847"]
  cut: " Island no fresh water."
- meaning: The fungus supplies the tree with minerals. The seeds germinate only after a fire has passed through. The species does not grow above 1,800 metres.
  terse: Fungus supply tree with minerals. Seeds germinate only after fire. Species not grow above 1,800 metres.
  roles: [Fungus supply tree, Tree supply fungus]
  order: [only after fire, only before fire]
  negation: [not grow, grow]
  value: ["1,800", "2,800"]
  cut: " Seeds germinate only after fire."
- meaning: Thanks for getting in touch! The courier will call the customer when the parcel is nearby. We issue the refund after we receive the item, within 5 days. Shipping costs are not refundable.
  terse: Courier call customer when parcel nearby. Refund issued after item received, within 5 days. Shipping costs not refundable.
  roles: [Courier call customer, Customer call courier]
  order: [Refund issued after item received, Refund issued before item received]
  negation: [not refundable, refundable]
  value: [5 days, 15 days]
  cut: " Shipping costs not refundable."
- meaning: Sure, I'd be happy to help! The bank charges the merchant a fee of 2%. You have to verify your email before you can add a card. Prepaid cards cannot be used.
  terse: Bank charge merchant 2% fee. Verify email before adding card. Prepaid cards can't be used.
  roles: [Bank charge merchant, Merchant charge bank]
  order: [Verify email before adding card, Add card before verifying email]
  negation: [can't, can]
  value: ["2%", "3%"]
  cut: " Prepaid cards can't be used."
- meaning: The `Invoice` class inherits from the `Document` class. The constructor validates the input before it saves the record. The method is not thread-safe, and it retries 3 times.
  terse: "`Invoice` inherit from `Document`. Constructor validate input before saving record. Method not thread-safe, retry 3 times."
  roles: ["`Invoice` inherit from `Document`", "`Document` inherit from `Invoice`"]
  order: [validate input before saving record, save record before validating input]
  negation: [not thread-safe, thread-safe]
  value: [3 times, 5 times]
  cut: ", retry 3 times"
- meaning: The `billing` module imports the `accounts` module. The handler acquires the lock and then reads the balance. The function `get_total()` does not round its result.
  terse: "`billing` module import `accounts`. Handler acquire lock, then read balance. `get_total()` not round result."
  roles: ["`billing` module import `accounts`", "`accounts` module import `billing`"]
  order: ["acquire lock, then read balance", "read balance, then acquire lock"]
  negation: [not round, round]
  value: [get_total, get_sum]
  cut: " Handler acquire lock, then read balance."
- meaning: Priya will report to Tomas from next month. The team will finish the audit before it starts the redesign. The meeting on 14 March is not mandatory.
  terse: Priya report to Tomas from next month. Team finish audit before starting redesign. 14 March meeting not mandatory.
  roles: [Priya report to Tomas, Tomas report to Priya]
  order: [finish audit before starting redesign, finish redesign before starting audit]
  negation: [not mandatory, mandatory]
  value: [March, May]
  cut: " Team finish audit before starting redesign."
- meaning: Aisha is replacing Victor as the project lead. We will interview the candidates after the budget is approved. The office in Leeds will not be open on Friday.
  terse: Aisha replacing Victor as project lead. Interview candidates after budget approved. Leeds office not open Friday.
  roles: [Aisha replacing Victor, Victor replacing Aisha]
  order: [after budget approved, before budget approved]
  negation: [not open, open]
  value: [Leeds, York]
  cut: " Leeds office not open Friday."
- meaning: The motor drives the pump through a rubber belt. Switch off the power before you remove the cover. The pressure must not exceed 6 bar.
  terse: Motor drive pump via rubber belt. Power off before removing cover. Pressure must not exceed 6 bar.
  roles: [Motor drive pump, Pump drive motor]
  order: [Power off before removing cover, Remove cover before power off]
  negation: [must not, must]
  value: [6 bar, 16 bar]
  cut: " Power off before removing cover."
- meaning: The solar panel charges the battery during the day. Connect the ground wire first and the red wire afterwards. The 12 volt unit is not waterproof.
  terse: Solar panel charge battery in daytime. Connect ground wire first, red wire after. 12 volt unit not waterproof.
  roles: [Solar panel charge battery, Battery charge solar panel]
  order: ["ground wire first, red wire after", "red wire first, ground wire after"]
  negation: [not waterproof, waterproof]
  value: ["12 volt", "24 volt"]
  cut: " 12 volt unit not waterproof."
- meaning: |-
    **Summary of the incident**

    - The firewall blocked the monitoring service for 40 minutes.
    - The alert fired after the customers had complained.
    - No data was lost.
  terse: |-
    **Incident**
    - Firewall blocked monitoring service 40 min
    - Alert fired after customers complained
    - No data lost
  roles: [Firewall blocked monitoring service, Monitoring service blocked firewall]
  order: [Alert fired after customers complained, Customers complained after alert fired]
  negation: [No data, Data]
  value: ["40", "4"]
  cut: "\n- No data lost"
- meaning: |-
    **Status of the release**

    - The mobile app depends on the payments library.
    - We will update the docs before we tag the release.
    - There are 2 tests that are still not passing.
  terse: |-
    **Release status**
    - Mobile app depend on payments library
    - Update docs before tagging release
    - 2 tests still not passing
  roles: [Mobile app depend on payments library, Payments library depend on mobile app]
  order: [Update docs before tagging release, Tag release before updating docs]
  negation: [not passing, passing]
  value: [2 tests, 9 tests]
  cut: "\n- Update docs before tagging release"
- meaning: The tenant must give the owner 60 days of notice. The inspection takes place before the keys are returned. The agreement cannot be transferred to another person.
  terse: Tenant must give owner 60 days notice. Inspection before keys returned. Agreement cannot be transferred.
  roles: [Tenant must give owner, Owner must give tenant]
  order: [Inspection before keys returned, Keys returned before inspection]
  negation: [cannot, can]
  value: ["60", "30"]
  cut: " Inspection before keys returned."
- meaning: The publisher pays the author a royalty of 8 percent. The contract begins after the manuscript is accepted. Film rights are not included in it.
  terse: Publisher pay author 8% royalty. Contract begin after manuscript accepted. Film rights not included.
  roles: [Publisher pay author, Author pay publisher]
  order: [Contract begin after manuscript accepted, Manuscript accepted after contract begin]
  negation: [not included, included]
  value: ["8%", "18%"]
  cut: " Film rights not included."
- meaning: The teacher model supervises the student model during training. We remove duplicates before we split the data. The learning rate is 0.001, and we do not use dropout.
  terse: Teacher model supervise student model in training. Remove duplicates before splitting data. Learning rate 0.001, no dropout.
  roles: [Teacher model supervise student, Student model supervise teacher]
  order: [Remove duplicates before splitting data, Split data before removing duplicates]
  negation: [no dropout, dropout]
  value: ["0.001", "0.01"]
  cut: ", no dropout"
- meaning: The treatment group outperformed the control group by 11 points. Participants filled in the survey after they watched the video. The difference was not significant for children.
  terse: Treatment group beat control group by 11 points. Participants did survey after watching video. Difference not significant for children.
  roles: [Treatment group beat control, Control group beat treatment]
  order: [did survey after watching video, watched video after doing survey]
  negation: [not significant, significant]
  value: ["11", "17"]
  cut: " for children"
- meaning: The proxy authenticates the user with a token from https://auth.example.com/token. The token is checked before the request is routed. Expired tokens are not renewed automatically.
  terse: Proxy authenticate user w/ token from https://auth.example.com/token. Token checked before request routed. Expired tokens not auto-renewed.
  roles: [Proxy authenticate user, User authenticate proxy]
  order: [Token checked before request routed, Request routed before token checked]
  negation: [not auto-renewed, auto-renewed]
  value: [auth.example.com, auth.example.org]
  cut: " Expired tokens not auto-renewed."
- meaning: The webhook notifies the warehouse whenever an order is placed. The payload is signed before it is compressed. Requests without a signature get a 401 response.
  terse: Webhook notify warehouse on every order. Payload signed before compressed. Requests w/o signature get 401.
  roles: [Webhook notify warehouse, Warehouse notify webhook]
  order: [signed before compressed, compressed before signed]
  negation: [w/o signature, with signature]
  value: ["401", "404"]
  cut: " Payload signed before compressed."
- meaning: Portugal beat Norway in the final match of the group. The captain was injured before the second goal was scored. The referee did not award a penalty.
  terse: Portugal beat Norway in final group match. Captain injured before second goal. Referee gave no penalty.
  roles: [Portugal beat Norway, Norway beat Portugal]
  order: [injured before, injured after]
  negation: [no penalty, penalty]
  value: [Norway, Sweden]
  cut: " Referee gave no penalty."
- meaning: The rebels captured the governor in 1791. The harvest failed first, and then the riots began. The king never visited the province.
  terse: Rebels captured governor in 1791. Harvest failed first, then riots began. King never visited province.
  roles: [Rebels captured governor, Governor captured rebels]
  order: ["Harvest failed first, then riots began", "Riots began first, then harvest failed"]
  negation: [never visited, visited]
  value: ["1791", "1719"]
  cut: ", then riots began"
- meaning: The configuration file overrides the environment variables. The application opens the database connection before it starts the server. Debug mode is not recommended in production, where the limit is 100 connections.
  terse: Config file override env vars. App open DB connection before starting server. Debug mode not recommended in prod, limit 100 connections.
  roles: [Config file override env vars, Env vars override config file]
  order: [open DB connection before starting server, start server before opening DB connection]
  negation: [not recommended, recommended]
  value: ["100", "1000"]
  cut: "Config file override env vars. "
- meaning: The parent component passes the callback to the child component. The effect runs after the browser paints the screen. In React 18 the function is not called on the server.
  terse: Parent component pass callback to child. Effect run after browser paint. React 18 - fn not called on server.
  roles: [Parent component pass callback to child, Child component pass callback to parent]
  order: [after browser paint, before browser paint]
  negation: [not called, called]
  value: [React 18, React 17]
  cut: " Effect run after browser paint."
- meaning: The storm is moving from the coast towards the mountains. The temperature will drop before the snow begins. Winds may reach 90 km/h, so it is not safe to drive.
  terse: Storm moving from coast toward mountains. Temp drop before snow begins. Winds may hit 90 km/h, not safe to drive.
  roles: [coast toward mountains, mountains toward coast]
  order: [Temp drop before snow begins, Snow begins before temp drop]
  negation: [not safe, safe]
  value: ["90", "19"]
  cut: ", not safe to drive"
- meaning: The tall hedge shades the vegetable bed in the afternoon. Water the soil before you plant the seedlings, and leave 40 cm between them. They will not survive a frost.
  terse: Tall hedge shade vegetable bed in afternoon. Water soil before planting seedlings, leave 40 cm between. Won't survive frost.
  roles: [hedge shade vegetable bed, vegetable bed shade hedge]
  order: [Water soil before planting seedlings, Plant seedlings before watering soil]
  negation: [Won't, Will]
  value: [40 cm, 40 mm]
  cut: ", leave 40 cm between"
- meaning: The build job triggers the deployment job when it succeeds. The image is scanned before it is pushed to the registry. Forks do not have access to the secret `NPM_TOKEN`.
  terse: Build job trigger deploy job on success. Image scanned before push to registry. Forks no access to secret `NPM_TOKEN`.
  roles: [Build job trigger deploy job, Deploy job trigger build job]
  order: [scanned before push, scanned after push]
  negation: [no access, have access]
  value: [NPM_TOKEN, GH_TOKEN]
  cut: " Image scanned before push to registry."
- meaning: The attacker impersonated the administrator by using a stolen cookie. We reset the passwords after we had patched the server. The 250 affected accounts did not have two-factor authentication.
  terse: Attacker impersonated admin using stolen cookie. Reset passwords after patching server. 250 affected accounts had no two-factor auth.
  roles: [Attacker impersonated admin, Admin impersonated attacker]
  order: [Reset passwords after patching server, Patched server after resetting passwords]
  negation: [had no, had]
  value: ["250", "25"]
  cut: " using stolen cookie"
