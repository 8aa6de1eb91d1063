import Oigsat.Verdict
/-! JSON. Unlike the parser of Lean's own library, this one refuses a key that comes twice, so that a reader of
the file and the checker cannot see different claims. -/
namespace Oigsat

inductive Json
  | null
  | bool (value : Bool)
  | nat (value : Nat)
  | negative (size : Nat)
  /-- No certificate needs a number with a fraction or an exponent. -/
  | otherNumber
  | text (utf8 : ByteArray)
  | list (items : Array Json)
  | object (fields : List (String × Json))

namespace Json
variable (input : ByteArray)

def broken {α : Type} (i : Nat) : Attempt α := invalid s!"it is not JSON: see byte {i}"

@[inline] def peek (i : Nat) : Char := if inside : i < input.size then .ofUInt8 input[i] else '\x00'

@[specialize] def skip (passes : UInt8 → Bool) (i : Nat) : Nat :=
  if inside : i < input.size then if passes input[i] then skip passes (i + 1) else i else i

def blank (i : Nat) : Nat := skip input (fun byte => byte = 32 || byte = 10 || byte = 13 || byte = 9) i

def hex (i : Nat) : Option Nat :=
  (List.range 4).foldlM (fun value j => (16 * value + ·) <$> "0123456789abcdef".toList.idxOf? (peek input (i + j)).toLower) 0

/-- The character whose escape has its letter at `i`, and the place after it. -/
def escape (i : Nat) : Option (Char × Nat) := do
  if peek input i ≠ 'u' then
    return (← ("\"\\/bfnrt".toList.zip "\"\\/\x08\x0c\n\r\t".toList).lookup (peek input i), i + 1)
  let high ← hex input (i + 1)
  if high / 0x800 ≠ 0x1B then return (.ofNat high, i + 5)
  let low ← hex input (i + 7)
  guard (high < 0xDC00 ∧ peek input (i + 5) = '\\' ∧ peek input (i + 6) = 'u' ∧ low / 0x400 = 0x37)
  return (.ofNat (0x10000 + high % 0x400 * 0x400 + low % 0x400), i + 11)

/-- The rest of a string, after what is `done`. -/
def string (i : Nat) (done : ByteArray) : (fuel : Nat) → Attempt (ByteArray × Nat)
  | 0 => broken i
  | fuel + 1 =>
    let stop := skip input (fun byte => 34 < byte && byte ≠ 92 || byte = 32 || byte = 33) i
    let done := input.copySlice i done done.size (stop - i) false
    if peek input stop = '"' then .ok (done, stop + 1)
    else if peek input stop ≠ '\\' then broken stop
    else match escape input (stop + 1) with
      | some (char, next) => string next (done ++ char.toString.toUTF8) fuel
      | none => broken stop

def number (start : Nat) : Attempt (Json × Nat) := do
  let digits (i : Nat) : Attempt Nat := let stop := skip input (· - 48 < 10) i; if i < stop then .ok stop else broken i
  let first := if peek input start = '-' then start + 1 else start
  let whole ← digits first
  if peek input first = '0' ∧ first + 1 < whole ∨ first + 4300 < whole then broken first
  let i ← if peek input whole = '.' then digits (whole + 1) else pure whole
  let i ← if (peek input i).toLower ≠ 'e' then pure i else digits (if peek input (i + 1) ∈ ['+', '-'] then i + 2 else i + 1)
  if i ≠ whole then return (.otherNumber, i)
  let size := Nat.fold (whole - first) (fun j _ value => 10 * value + ((peek input (first + j)).toNat - 48)) 0
  return (if first = start then .nat size else .negative size, i)

def value (i : Nat) : (depth : Nat) → Attempt (Json × Nat)
  | 0 => invalid "it is nested too deeply"
  | depth + 1 => do
    let mut i := blank input i
    let word (i : Nat) (text : String) (json : Json) : Attempt (Json × Nat) :=
      if input.extract i (i + text.utf8ByteSize) = text.toUTF8 then .ok (json, i + text.utf8ByteSize) else broken i
    match peek input i with
    | '"' => (string input (i + 1) .empty input.size).map fun (utf8, next) => (.text utf8, next)
    | 't' => word i "true" (.bool true)
    | 'f' => word i "false" (.bool false)
    | 'n' => word i "null" .null
    | '[' =>
      if peek input (blank input (i + 1)) = ']' then return (.list #[], blank input (i + 1) + 1)
      let mut items := #[]
      for _ in 0...input.size do
        let (item, next) ← value (i + 1) depth
        (items, i) := (items.push item, blank input next)
        if peek input i ≠ ',' then break
      if peek input i = ']' then return (.list items, i + 1) else broken i
    | '{' =>
      if peek input (blank input (i + 1)) = '}' then return (.object [], blank input (i + 1) + 1)
      let mut fields := []
      for _ in 0...input.size do
        let (.text key, colon) ← value (i + 1) depth | broken i
        let some key := String.fromUTF8? key | broken i
        if peek input (blank input colon) ≠ ':' then broken colon
        let (item, next) ← value (blank input colon + 1) depth
        ensure (fields.lookup key).isNone "an object has a key twice"
        (fields, i) := ((key, item) :: fields, blank input next)
        if peek input i ≠ ',' then break
      if peek input i = '}' then return (.object fields, i + 1) else broken i
    | first => if first.isDigit ∧ peek input (i + 1) = ',' then return (.nat (first.toNat - 48), i + 1) else number input i

/-- The place after a byte order mark. -/
def start : Nat := if input.extract 0 3 = "\uFEFF".toUTF8 then 3 else 0

def parse : Attempt Json := do
  let (json, next) ← value input (start input) 200
  if blank input next = input.size then return json else broken next

end Json
end Oigsat
