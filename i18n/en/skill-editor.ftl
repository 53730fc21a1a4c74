skill-editor-unreadable = This skill cannot be opened
skill-editor-loading = Opening the skill…
skill-editor-more = More for this skill
skill-editor-draft-saved = Draft saved
skill-editor-draft-saving = Saving…
skill-editor-draft-lost = Draft not saved
skill-editor-form = Form
skill-editor-prompt = Prompt
skill-editor-description = Description
skill-editor-files = Files
skill-editor-raw = Raw
skill-editor-text-of = Text of { $name }
skill-editor-prompt-hint = What the agent should do, in Markdown
skill-editor-description-hint = A longer description for people, in Markdown
skill-editor-preview = Preview
skill-editor-tokens = { $path } · { $count ->
    [one] about { $count } token
    *[other] about { $count } tokens
    }
skill-editor-title = Title
skill-editor-title-hint = A name for people
skill-editor-when = When to use it
skill-editor-length = { $count } of { $limit }
skill-editor-tools = Tools it may call
skill-editor-triggers = Phrases that call it on Hercules
skill-editor-compatibility = What it needs
skill-editor-compatibility-hint = Programs, or the network
skill-editor-license = Licence
skill-editor-add-chip = Add…
skill-editor-form-refused = Edit these fields under Raw. { $cause }
skill-editor-diagnostics = Diagnostics
skill-editor-errors = { $count ->
    [one] { $count } error
    *[other] { $count } errors
    }
skill-editor-warnings = { $count ->
    [one] { $count } warning
    *[other] { $count } warnings
    }
skill-editor-hints = { $count ->
    [one] { $count } hint
    *[other] { $count } hints
    }
skill-editor-place = { $part }, line { $line }
skill-editor-more-found = And { $count } more
skill-editor-valid = The fields are valid, and the scan found nothing
skill-editor-fix-quote = Quote it
skill-editor-fix-name = Name it { $name }
skill-editor-fix-file = Create the file
skill-editor-fix-encoding = Use plain UTF-8
skill-editor-add-file = Add a file
skill-editor-add = Add
skill-editor-rename = Rename
skill-editor-rename-file = Rename the file
skill-editor-remove-file = Remove the file
skill-editor-path = Path in the skill
skill-editor-executable = Executable
skill-editor-binary = This file is not text. It is kept as it is
skill-editor-no-files = No scripts or references yet. Add a file, and name it in the prompt
skill-editor-files-stay = Hercules keeps no files, so these stay in the draft
skill-editor-changes = Changes
skill-editor-diff = Changed lines
skill-editor-saved = Saved on disk
skill-editor-your-draft = Your draft
skill-editor-same = No differences from “{ $other }”
skill-editor-no-lines = { $path } differs, but in no line of text
skill-editor-changed-file = Changed file
skill-editor-next-change = Next change
skill-editor-previous-change = Previous change
skill-editor-revert-change = Revert this change
skill-editor-revert-all = Revert all
skill-editor-undo = Bring it back
skill-editor-fold = Hide the lower pane
skill-editor-unfold = Show the lower pane
skill-editor-version = Version { $number }
skill-editor-version-on = Version { $number } on { $agent }
skill-editor-no-versions = No versions yet. Each save or push makes one
skill-editor-changed-on-disk = This skill was changed on disk after you began your draft. Changes shows how the two differ
skill-editor-changed-on-agent = This skill was changed on its agent after you began your draft. Changes shows how the two differ
skill-editor-overwrite = Overwrite with my draft
skill-editor-keep-draft = Keep my draft
skill-editor-take-theirs = Drop my draft
skill-editor-export = Export as a package…
skill-editor-export-title = Export as a package
skill-editor-export-detail = Converts the draft to a .skillpkg, which Hercules can import.
skill-editor-save = Save the skill
skill-editor-last-copy = The agent’s copy, as last seen
skill-editor-without-agent = The agent cannot give this skill now. You can go on with your draft, and push it later.
skill-editor-tester = Test it with
skill-editor-assistants = Assistants that may load it
skill-editor-give = Give it to an assistant
skill-editor-tools-detail = For packages and other programs. Plenum’s assistants keep to their own permissions.
