// Short names for the API's types, which `npm run check` generates from protocol/openapi.json.
type Attachment = Api.Attachment;
type Backend = NonNullable<Api.SettingsReply["allSearchBackends"]>[number];
type Citation = Api.Citation;
type Command = Api.Command;
type FileNode = Api.FileNode;
type Found = Api.SourcesOutput;
type LibraryStatus = Api.LibraryStatus;
type Match = Api.Match;
type Message = Api.Message;
type Model = Api.Model;
type Provider = Api.Provider;
type Rendered = Api.Rendered;
type Scope = Api.Scope;
type ServerRow = Api.ServerRow;
type SessionRow = Api.SessionRow;
type Source = Api.Source;
type Watch = Api.Watch;

type Part = Message["parts"][number];
/** The part of the tool with this name, such as "WebSearch". */
type ToolPart<Name extends string> = Extract<Part, { type: `tool-${Name}` }>;
type Frame = Api.Routes["GET"]["chat/events"]["reply"];
/** What a message is sent with, besides its text. */
type Choices = Omit<Api.ChatRequest, "message">;

type Method = keyof Api.Routes;
type Asked<M extends Method, P> = P extends keyof Api.Routes[M]
  ? Api.Routes[M][P]["asked" & keyof Api.Routes[M][P]]
  : never;
type Reply<M extends Method, P> = P extends keyof Api.Routes[M]
  ? Api.Routes[M][P]["reply" & keyof Api.Routes[M][P]]
  : never;

/** The replies of the commands, each of which has only its own few fields. */
type CommandReply = Required<Api.CommandReply & Api.NameReply>;

// biome-ignore lint/suspicious/noExplicitAny: each listener knows which event it is given
type Listener = (event: any) => unknown;
type Child = Node | string | false | null | undefined;
