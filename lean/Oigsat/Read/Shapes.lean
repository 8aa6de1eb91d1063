import Oigsat.Basic.Group
import Oigsat.Read.Json
/-! The shapes that the parts of a certificate have. -/
namespace Oigsat

/-- A name as JSON writes it, in ASCII, so that it cannot pass for part of a verdict. -/
def quoted (text : String) : String :=
  let unit (n : Nat) := "\\u" ++ .ofList ((Nat.toDigits 16 n).leftpad 4 '0')
  let escaped (char : Char) : String :=
    if let some letter := ("\"\\\x08\x0c\n\r\t".toList.zip "\"\\bfnrt".toList).lookup char then .ofList ['\\', letter]
    else if ' ' ≤ char ∧ char ≤ '~' then char.toString
    else if char.toNat < 0x10000 then unit char.toNat
    else unit (0xD7C0 + char.toNat / 0x400) ++ unit (0xDC00 + char.toNat % 0x400)
  "\"" ++ .join (text.toList.map escaped) ++ "\""

def natural? (digits : List Char) : Option Nat :=
  if !digits.isEmpty && digits.length ≤ 4000 && digits.all Char.isDigit then some (digits.foldl (10 * · + ·.toNat - 48) 0) else none

/-- Such as `2` or `7/5`. -/
def fraction? (text : List Char) : Option Rat :=
  match text.span (· ≠ '/') with
  | (whole, []) => (natural? whole).map fun n => n
  | (over, _ :: under) => do guard (under.head? ≠ some '0'); return mkRat (← natural? over) (← natural? under)

/-- Also such as `-0.5`. -/
def decimal? (text : List Char) : Option Rat := do
  let (sign, size) := if text.head? = some '-' then ((-1 : Rat), text.tail) else (1, text)
  guard !(size.head? = some '0' && size[1]?.any Char.isDigit)
  match size.span (· ≠ '.') with
  | (_, []) => return sign * (← fraction? size)
  | (whole, _ :: part) => return sign * ((← natural? whole : Nat) + mkRat (← natural? part) (10 ^ part.length))

namespace Json
variable (json : Json)

def get? (key : String) : Option Json := if let .object fields := json then fields.lookup key else none

/-- An object with these keys and no others, so that it says nothing that goes unchecked. -/
def shaped (needed : List String) (optional : List String := []) : Attempt Unit := do
  let .object fields := json | invalid s!"an object with {", ".intercalate needed} is missing"
  if let some key := needed.find? (fields.lookup · |>.isNone) then invalid s!"an object lacks the key {quoted key}"
  if fields.length ≠ needed.length then
    if let some (key, _) := fields.find? fun field => field.1 ∉ needed ++ optional then invalid s!"the key {quoted key} is unknown"

/-- What `read` makes of a key's value. -/
@[inline] def at_ {α : Type} (key : String) (read : Json → Attempt α) (absent : Option α := none) : Attempt α :=
  match json.get? key, absent with
  | none, some value => .ok value
  | found, _ => (read (found.getD .null)).mapError fun | .invalid why => .invalid s!"{key}: {why}" | other => other

def boolean : Attempt Bool := if let .bool value := json then .ok value else invalid "it is not true or false"
@[inline] def natural : Attempt Nat := if let .nat value := json then .ok value else invalid "it is not a whole number"
def bytes : Attempt ByteArray := if let .text utf8 := json then .ok utf8 else invalid "it is not text"
def items : Attempt (Array Json) := if let .list items := json then .ok items else invalid "it is not a list"

def under (bound : Nat) (json : Json) : Attempt Nat := do
  let value ← json.natural
  if value < bound then return value else invalid s!"{value} is not below {bound}"

def positive : Attempt Nat := do
  let value ← json.natural
  if 0 < value then return value else invalid "it is not positive"

def name : Attempt String := do (String.fromUTF8? (← json.bytes)).elim (invalid "it is not UTF-8") pure

def exact : Attempt Rat := do
  (fraction? (← json.name).toList).elim (invalid "it is not an exact number such as \"2\" or \"7/5\"") pure

@[inline] def listOf {α : Type} (read : Json → Attempt α) (json : Json) : Attempt (List α) := do return (← (← json.items).mapM read).toList

def naturals : Attempt (Array Nat) := do (← json.items).mapM natural

def withoutRepeats {α : Type} [DecidableEq α] [Hashable α] (items : List α) : Attempt (List α) :=
  if (distinct items).length = items.length then .ok items else invalid "it has a repeat"

def filled {α : Type} (items : List α) : Attempt (List α) := if items.isEmpty then invalid "it is empty" else .ok items

def sample (H : Class) (json : Json) : Attempt (List Nat) := listOf (under H.points.length) json >>= filled

def pairOf {α β : Type} (first : Json → Attempt α) (second : Json → Attempt β) : Json → Attempt (α × β)
  | .list #[a, b] => return (← first a, ← second b)
  | _ => invalid "it is not a pair"

def orNull {α : Type} (read : Json → Attempt α) : Json → Attempt (Option α)
  | .null => .ok none
  | json => some <$> read json

end Json
end Oigsat
