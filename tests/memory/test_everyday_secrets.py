from pathlib import Path

import pytest

from extraction.files import webpages
from extraction.notes import entries_of
from memory.redaction import MARK, redact, redact_json
from memory.sources.drafts import Draft

RANDOM = "Zk4" + "9f8a7b6c5d4e3f2a1b0c9d8e"
COMMANDS_AND_FILES = [
    "curl -H 'Cookie: sid={0}; csrftoken={0}' https://shop.example/cart",
    'curl -s -b "auth={}" https://shop.example',
    "< set-cookie: __Host-id={}; Path=/; Max-Age=60; HttpOnly; SameSite=Lax",
    '{{"Cookie": "a={}"}}',
    "mysql -u root -p{} shop",
    "Run `mysqldump -h db \\\n  -p'{}' shop`.",
    "Connect with mariadb -uroot -p{}.",
    "docker login -u ci -p {} registry.example",
    'podman login registry.example -p "{}"',
    "echo {} | docker login -u ci --password-stdin",
    "helm repo add shop https://charts.example --username ci --password {}",
    "sshpass -p {} ssh -p 2222 me@host",
    "sshpass -p'{}' scp a me@host:",
    "redis-cli -h cache -p 6379 -a {} ping",
    "requirepass {}",
    "mongosh -u app -p {} shop",
    "sqlcmd -S db -U sa -P {}",
    "ldapsearch -D cn=admin -w {} -b dc=example",
    "htpasswd -bc .htpasswd ann {}",
    "keytool -list -storepass {}",
    "openssl rsa -in a.pem -passin pass:{}",
    "CREATE USER 'app'@'%' IDENTIFIED BY '{}';",
    "alter role app with login password '{}';",
    "<server><username>ci</username><password>{}</password></server>",
    '<wsse:Password Type="Text">\n  {}\n</wsse:Password>',
    '<add key="SmtpPassword" value="{}" />',
    "<property>\n<name>db.password</name>\n<value>{}</value>\n</property>",
    "env:\n  - name: DB_PASSWORD\n    value: {}\n  - name: DB_HOST\n    value: postgres",
    '- name: "API_TOKEN"\r\n  value: "{}"',
    "- value: {}\n  name: DB_PASSWORD",
    "- {{name: DB_PASSWORD, value: {}}}",
    '[{{"name": "DB_PASSWORD", "value": "{}"}}]',
    "kind: Secret\nmetadata:\n  name: db\ndata:\n  url: {0}\n  dsn: {0}\ntype: Opaque",
    "apiVersion: v1\ndata:\n  url: {}\nkind: Secret\n",
    "machine api.example login ann password {}",
    "machine git.example\n  login ann\n  password {}\n",
    "default login ann password {}",
    "db.example:5432:shop:app:{}",
    "<Pwd>{}</Pwd>",
    "Server=db;Uid=app;Pwd={};",
    "SSHPASS={} sshpass -e ssh me@host",
    "REDISCLI_AUTH={} redis-cli",
    "127.0.0.1:6379> AUTH {}",
    "redis-cli\nAUTH default {}\nPING",
    "sqlplus scott/{}@orcl",
    "lftp -u ann,{} ftp.example",
    "net user ann {} /add",
    'ConvertTo-SecureString "{}" -AsPlainText',
    "openssl enc -aes-256-cbc -k {} -in a",
    "rabbitmqctl add_user ann {}",
    "twine upload -u ann -p {} dist/*",
    "gh secret set DB_PASSWORD --body {}",
    '<entry key="db.password">{}</entry>',
    "<key>Password</key>\n<string>{}</string>",
    '<input type="password" name="p" value="{}">',
    "define('DB_PASSWORD', '{}');",
    'os.environ["DB_PASSWORD"] = "{}"',
    'requests.get(url, auth=("ann", "{}"))',
    'user.set_password("{}")',
]
SENTENCES = [
    "staging db password is {}, use it for the migration",
    "The password for the staging database is {}.",
    "my wifi password's {}",
    "The admin password is now {} and the user is ann.",
    "I changed my password to {}.",
    "We set the root password on db1 to {}",
    "Here is the guest wifi password: {}",
    "Password for the router: {}",
    "The passphrase was “{}”, I think.",
    "use the password {}",
    "wifi password -> {}",
    "Try the password {} instead.",
    "Enter the passphrase {} to unlock it.",
    "Log in as admin with password {} and then reboot.",
    "The zip is protected with the password {}.",
    "username ann password {}",
    "The wifi is HomeNet, password {}.",
    "Join GuestNet (password {}) in the lobby.",
    "I use {} as my password.",
    "I set the password as {} yesterday.",
    "Melde dich mit dem Passwort {} an.",
    "Utilise le mot de passe {}.",
    "Usa la contraseña {} para entrar.",
    "La password del database è {}.",
    "Lösenordet är {}.",
    "Hasło do bazy to {}.",
    "Das WLAN-Passwort lautet {}.",
    "Mein Passwort für den Server ist {}, bitte merken.",
    "Le mot de passe du wifi est {}.",
    "Mot de passe : {}",
    "La contraseña de la base de datos es {}.",
    "A senha do banco é {}.",
    "Het wachtwoord is {}.",
    "Пароль от сервера: {}",
    "мой пароль {}",
    "数据库密码是{}，请保存。",
    "パスワードは{}です。",
    "비밀번호는 {}입니다.",
    "كلمة المرور هي {}",
]
KEYS = [
    "The API key for staging is {}.",
    "<apiKey>{}</apiKey>",
    "Cookie: {}",
    "Authorization: {}",
    "https://maps.example/v1?key={}&q=Ely",
    "Use the token {} for the API.",
    "aws configure set aws_secret_access_key {}",
    "- name: STRIPE_KEY\n  value: {}",
    "The vault password, which nobody knows, is definitely {}.",
]
ONLY_WITH_NO_WORD = [
    "the pw is {}",
    "AUTH {}",
    "The login for staging is admin / {}",
    "user: admin, pass: {}",
    "{} is the wifi password.",
    "Use {} as the password for staging.",
    "Wifi şifresi {}",
    "Пароль от сервера {}",
    "The password is:\n{}",
]


@pytest.mark.parametrize(
    ("templates", "secrets"),
    [
        (COMMANDS_AND_FILES, ["sunflower", "tulip4ever!x", RANDOM]),
        (SENTENCES, ["sunflower", "Tulip4ever!", "blue-horse-battery", "84736251", RANDOM]),
        (ONLY_WITH_NO_WORD, ["tulip4ever", RANDOM]),
        (["The password is {}.", "My passphrase is {}"], ["correct horse battery staple"]),
        (["[client]\npassword = {}\n", "user: ann\npw: {}", "password: {}"], ["crocodile"]),
        (KEYS, [RANDOM]),
        (["My PIN is {}.", "The PIN for the card is {}", "cvv {}"], ["4821"]),
        (
            [
                "Pay with {} before Friday.",
                "card: {}, 12/29",
                "card_number={}",
                "| Card |\n| --- |\n| {} |",
            ],
            ["4242 4242 4242 4242", "5555-5555-5555-4444", "3782 822463 10005", "6011111111111117"],
        ),
    ],
    ids=["commands", "sentences", "no word", "phrases", "settings", "keys", "pins", "cards"],
)
def test_the_secret_goes_and_the_rest_stays(templates, secrets):
    for template in templates:
        hidden = template.format(MARK)
        assert redact(hidden) == hidden
        assert [redact(template.format(secret)) for secret in secrets] == [hidden] * len(secrets)


ORDINARY = """
The password is stored in the vault.
My password is too short, and the password for the router is on the fridge.
The password is wrong.
Use the password manager.
Use the password reset link to get in.
Use the password from the vault.
Enter the password twice.
**Use a password manager**: it helps.
Enter the password Ann gave you.
Log in with password authentication.
Log in with the password provided.
There is a problem with the password policy.
The username and password combination is wrong.
self.password = plaintext
password = credentials
password -> hash
wrong password -> logout
Go to Account -> Password -> Edit
Never use birthdays as your password.
Change the password as root.
Redis answers `AUTH failed` to that.
AUTH CRAM-MD5
The net user growth rate / month is flat.
<string name="forgot_password">Forgot your password?</string>
Mount the secret projects/123456789012/secrets/db into it.
The token 0x6B175474E89094C44Da98b954EedeAC495271d0F is a stablecoin.
password = rawvalue
Mit dem Passwort anmelden.
Usa la contraseña anterior.
La password è scaduta.
The password is case-sensitive.
The password is easy-to-guess.
The password is twelve characters long.
The password is kept server side.
The password is in 1Password.
The password is SHA-256 hashed.
The password policy is NIST800-63.
The password is DB_PASSWORD in the environment.
I changed my password to something stronger.
I changed my password 1000 times.
What the password is depends on the host.
I forgot my password. Tuesday is fine.
The password reset is tomorrow.
if password is None: return
The first pass is v2beta1.
The login is OAuth2.
Fix the password resetFlow bug.
My password manager is 1Password.
ASK_PASSWORD=true
Das Passwort ist abgelaufen.
Passwort: erforderlich
La contraseña es incorrecta.
La clave es practicar.
Le mot de passe est obligatoire.
Lösenordet är hemligt.
Я забыл пароль от Gmail.
密码是必填项。
Cookie: chocolate chip
The Cookie header holds the session.
Cookie: session=$SESSION
mysql -u root -p shop
mysql -h db -P3306 --port 3306
docker run -p 8080:80 mysql
docker run --name mysql -p3306:3306 mysql
Use docker login -p to give it, or sshpass -p with care.
redis-cli -p 6379 -a $REDIS_PASSWORD
mkdir -p build && ssh -p 2222 host
mysql -u root -p<password> shop
<password>${env.PASSWORD}</password>
The washing machine login page has no password field.
Order 4242424242424242 has shipped.
The number 4242 4242 4242 4241 is mistyped.
It was 0.4242424242424242 at 1767225600000.
Use the `<private>` tag, or a List<Private> of them.
user <private> signed in
The PIN code is 560001.
""".strip().split("\n")


def test_ordinary_text_stays():
    blocks = [
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
        "- name: PASSWORD_MIN_LENGTH\n  value: '12'",
        "kind: ConfigMap\ndata:\n  host: db\n---\nkind: Secret\ntype: Opaque",
        "| Parcel |\n| --- |\n| 4242424242424242 |",
    ]
    assert [redact(text) for text in ORDINARY + blocks] == ORDINARY + blocks


def test_the_prose_of_the_manual_stays():
    for page in Path(__file__).parents[2].glob("docs/*.md"):
        prose = " ".join(page.read_text().split("`")[::2])
        assert redact(prose) == prose, page.name


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("A <private>b.\n\n# c</private> d <PRIVATE>e</PRIVATE>.", f"A {MARK} d {MARK}."),
        ("A <private>b <private>c</private> d</private> e", f"A {MARK} e"),
        ("A <private>b, and I forgot to close it", f"A {MARK}"),
        ("A\n<private>\nb", f"A\n{MARK}"),
    ],
)
def test_private_text_goes(text, stored):
    assert redact(text) == stored


def test_private_text_goes_before_a_page_is_taken_apart():
    page = "Ann has a cat. <private>She has gout.\n\n## Health\n\nIt hurts.</private>\n\nShe sails."
    entries = [entry.content.replace(MARK, "").strip() for entry in entries_of(page)]
    assert entries == ["Ann has a cat.", "She sails."]
    assert webpages.read(f"<div>{page}</div>").text.split() == " ".join(entries).split()


def test_a_claim_does_not_bring_private_text_back():
    claims = [{"subject": "Ann", "predicate": "has", "value": value} for value in ("gout", "a cat")]
    draft = Draft(content="Ann has a cat. <private>She has gout.</private>", claims=claims)
    assert [claim["value"] for claim in draft.claims] == ["a cat"]


def test_a_name_labels_the_value_beside_it():
    pairs = [
        {"name": "DB_PASSWORD", "value": "sunflower"},
        {"name": "DB_HOST", "value": "postgres"},
    ]
    assert [pair["value"] for pair in redact_json(pairs)] == [MARK, "postgres"]
