/** The types of what the server sends. They mirror live/screens.py, views.py, inputs.py and prose.py. */

/**
 * @typedef {import("./picture.js").PictureData} PictureData
 * @typedef {{text: string, bold: boolean, italic: boolean, code: boolean, link: string}} Span
 * @typedef {object} Block
 * @property {"heading" | "paragraph" | "item" | "picture"} kind
 * @property {Span[]} spans
 * @property {number} level A heading's level from 1, or an item's depth from 0.
 * @property {string} marker Such as "2.", or empty for a bullet.
 * @property {PictureData | null} picture
 */

/**
 * @typedef {{label: string, value: string, detail: string}} Fact
 * @typedef {{cells: (string | {text: string, colour: string})[], name: string, group: string}} Row
 * @typedef {{columns: string[], rows: Row[]}} Table
 * @typedef {{sender: string, subject: string, body: string, note: string}} Email
 * @typedef {{opened: Email, earlier: Email[]}} Mailbox
 * @typedef {object} View
 * @property {string} title
 * @property {Fact | null} score
 * @property {Fact[]} facts
 * @property {string} text
 * @property {string} board
 * @property {Table[]} tables
 * @property {Fact[]} cards
 * @property {PictureData | null} picture
 * @property {Mailbox | null} mailbox
 * @property {string[]} marked
 */

/**
 * @typedef {{label: string, action: number, keys: string[], enabled: boolean, group: string}} Choice
 * @typedef {{label: string, hint: string, group: string, keys: string[]}} Option
 * @typedef {{kind: "pick", label: string, options: Option[], in_view: boolean}} Pick
 * @typedef {{kind: "number", label: string, low: number, high: number, unit: string}} Amount
 * @typedef {{values: (number | null)[], action: number, label: string}} Entry
 * @typedef {{fields: (Pick | Amount)[], entries: Entry[]}} Form
 * @typedef {{text: string, choices: Choice[], form: Form | null, urgent: boolean}} Prompt
 */

/**
 * @typedef {{heading: string, instructions: string, tally: string}} Base
 * @typedef {Base & {kind: "notice" | "explain", title: string, blocks: Block[], button: string}} NoticeScreen
 * @typedef {Base & {kind: "consent", blocks: Block[]}} ConsentScreen
 * @typedef {{style: "likert" | "choice" | "text", points: number, ends: string[], choices: string[]}} Answers
 * @typedef {Base & Answers & {kind: "question", text: string, note: string}} QuestionScreen
 * @typedef {Base & {kind: "turn", view: View, prompt: Prompt}} TurnScreen
 * @typedef {Base & {kind: "real_time", view: View, step_ms: number, bindings: [string, number][]}} RealTimeScreen
 * @typedef {Base & {kind: "waiting", text: string, view: View | null}} WaitingScreen
 * @typedef {Base & {kind: "outcome", view: View, text: string}} OutcomeScreen
 * @typedef {{view: View, caption: string}} Frame
 * @typedef {{left: Frame[], right: Frame[], step_ms: number, smooth: boolean}} Clips
 * @typedef {Base & Clips & {kind: "clips", legend: string, prompt: Prompt}} ClipsScreen
 * @typedef {{outcome: string, title: string, blocks: Block[], code: string | null, url: string | null}} Exit
 * @typedef {Partial<Base> & Exit & {kind: "exit"}} ExitScreen
 * @typedef {TurnScreen | RealTimeScreen | WaitingScreen | OutcomeScreen} GameScreen
 * @typedef {NoticeScreen | ConsentScreen | QuestionScreen | GameScreen | ClipsScreen | ExitScreen} Screen
 */

/**
 * @typedef {{text: string, seconds: number | null, blocking: boolean}} Hold
 * @typedef {{type: "screen", number: number, screen: Screen, hold: Hold | null}} ScreenMessage
 * @typedef {{type: "welcome", title: string} | {type: "instructions", pages: NoticeScreen[]}} News
 * @typedef {ScreenMessage | News | {type: "ping", number: number}} Message
 */

/**
 * @typedef {boolean | number | string | null} Value
 * @typedef {(value: Value, event: Event) => void} Answer Replies to the screen. The event dates the reply.
 *
 * @typedef {object} Page A screen as it stands in the document.
 * @property {HTMLElement} element
 * @property {HTMLElement} focus What has the focus at first.
 * @property {string} [spoken] What a screen reader is told, besides what has the focus.
 * @property {(key: string, event: KeyboardEvent) => boolean} [press] Returns whether it had a use for the key.
 * @property {() => void} [close] Called when it leaves the document.
 */

export {};
