import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskArguments, maskText, secretsOf } from '../../src/journal/mask';
import { runs } from '../protocol/inputs';

const secret = 'Zq81xVw93KpLm27RtYb45';

test.each([
  `{"apiKey":"${secret}"}`,
  `{"Authorization": "Bearer ${secret}"}`,
  `password = 'it''s ${secret}';`,
  `password = "${secret} two words";`,
  `opts = weboptions('Password', '${secret}')`,
  `setenv('OPENAI_API_KEY','${secret}')`,
  `export GITHUB_TOKEN=${secret}`,
  `tool --client-secret ${secret} --verbose`,
  `Authorization: Basic ${secret}`,
  `https://ada:${secret}@example.com/`,
  `https://example.com/?a=1&key=${secret}`,
  `https://example.com/?signature=${secret}`,
  `line\nsk-${secret}`,
  ...'Bearer ,rk_live_,ghp_,github_pat_,glpat-,xoxb-,AKIA,AIza,hf_,eyJ'
    .split(',')
    .map((start) => `use ${start}${secret}`),
  `-----BEGIN RSA PRIVATE KEY-----\n${secret}\n${secret}\n-----END RSA PRIVATE KEY-----`,
  `密码：${secret}`,
])('%j is masked as text, inside JSON and when cut short', (text) => {
  const json = JSON.stringify({ code: text, after: 1 });
  const cut = json.slice(0, json.lastIndexOf(secret) + secret.length);
  expect(maskText(text)).not.toContain(secret);
  expect(maskText(json)).not.toContain(secret);
  expect(JSON.parse(maskText(json)).after).toBe(1);
  if (!text.includes('@')) expect(maskText(cut)).not.toContain(secret);
});

test.each([
  '{"_meta":{"progressToken":"abc"},"maxTokens":100}',
  '{"required":["password","user"],"properties":{"token":{"type":"string"}}}',
  '{"text":"Enter your password:","next":"x"}',
  'if token == 1, disp(task-list), end',
  'http://localhost:8080/a@b',
])('%j is left alone', (text) => {
  expect(maskText(text)).toBe(text);
});

test('masked JSON is still JSON', () => {
  const words = ['password', 'token', '--secret ', 'Bearer ', 'abcdefgh', '://a:', '@', '?key=', ...'"\'\\=:,{}[] \n1'];
  const text = fc.string({ unit: fc.constantFrom(...words), maxLength: 12 });
  const value = fc.dictionary(
    text,
    fc.oneof(text, fc.array(text), fc.double({ noNaN: true }), fc.dictionary(text, text)),
  );
  fc.assert(
    fc.property(value, (object) => void JSON.parse(maskText(JSON.stringify(object)))),
    runs(3000),
  );
});

test("secrets are found in Go's JSON, which escapes &, < and >", () => {
  const text = String.raw`a\u0026b\u003ccdefg https://example.com/?a=1\u0026sig=${secret}`;
  expect(maskText(text, secretsOf({ DB_PASSWORD: 'a&b<cdefg' }))).toBe(
    String.raw`[masked] https://example.com/?a=1\u0026sig=[masked]`,
  );
});

test('arguments and the values of secret variables are masked', () => {
  const known = secretsOf({ DB_PASS: 'p"ss word', PWD: '/home/ada/work', SHORT_TOKEN: '1', PATH: '/usr/local/bin' });
  expect(maskText('"p\\"ss word" in /home/ada/work 1', known)).toBe('"[masked]" in /home/ada/work 1');
  expect(maskArguments(['--api-key', 'a b', '--matlab-session-connection-details={"port":1}', '--root', '/x'])).toEqual(
    ['--api-key', '[masked]', '--matlab-session-connection-details=[masked]', '--root', '/x'],
  );
});
