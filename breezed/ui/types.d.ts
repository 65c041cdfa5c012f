// The parts of the HTTP API that the page reads. protocol/openapi.json has all of it.
type Source = {
  n: number;
  title: string;
  url: string;
  passages: string[];
  date?: string;
  locators?: string[];
  extent?: string;
  file?: string;
};
type Difference = { claim: string; source: string };
type Citation = {
  n: number;
  claim: string;
  verdict: string;
  quote?: string;
  added?: boolean;
  reason?: string;
  by?: string;
  differs?: Difference;
  disputed?: { n: number; quote: string; differs?: Difference }[];
};
type Found = { sources: Source[]; citations: Citation[]; doubts?: Citation[]; quote?: Quote };
type Quote = { n: number; text: string; locator?: string };
// biome-ignore lint/suspicious/noExplicitAny: its shape depends on `type`
type Json = any;
type Part = {
  type: string;
  toolCallId?: string;
  state?: string;
  text?: string;
  message?: string;
  input?: Json;
  output?: Json;
};
type Message = {
  id: string;
  role: "user" | "assistant";
  parts: Part[];
  model?: string;
  usage?: { inputTokens: number; outputTokens: number };
  stopReason?: string;
  durationMs?: number;
  attachments?: { name: string; mediaType: string; file?: string }[];
  notices?: string[];
  branches?: string[];
};
type Model = {
  key: string;
  provider: string;
  providerName?: string;
  id: string;
  name: string;
  available: boolean;
  local: boolean;
  thinkingLevels?: string[];
};
type RoleModel = { role: string; key: string; local: boolean; origin: string };
type LibraryStatus = { folders: string[]; files: number; pending: number; failed: { path: string; error: string }[] };
type ServerRow = { name: string; target: string; inConfigFile: boolean; tools?: string[]; error?: string };
type Privacy = {
  local: boolean;
  tools?: boolean;
  library?: boolean;
  models: { key: string; local: boolean; roles: string[] }[];
};
type Provider = {
  id: string;
  name: string;
  kind: string;
  isConfigured: boolean;
  envVarName: string;
  supportsOAuth?: boolean;
  baseUrl?: string;
  urlOrigin?: string;
  keyOrigin?: string;
  modelIds?: string[];
};
type Match = { messageId: string; before: string; words: string; after: string };
type SessionRow = { id: string; cwd: string; name?: string; firstMessage: string; modified: string; match?: Match };
type Command = { name: string; source: string; description?: string; argumentHint?: string };
type FileNode = { name: string; path: string; children?: FileNode[] };
type Attachment = { name: string; mediaType?: string; data?: string; path?: string };
type Rendered = { blocks: string[]; settledBlocks: number; settledLines: number };
type Child = Node | string | false | null | undefined;
