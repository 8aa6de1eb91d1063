import Oigsat.Read.Evidence
/-! Reading a question about a risk, and its evidence. -/
namespace Oigsat

def Contender.names : List (String × Contender) :=
  [("optimal", .kind .optimal), ("proper", .kind .proper), ("erm", .kind .erm), ("global", .kind .global), ("local", .kind .local),
   ("weighted-global", .kind .weightedGlobal), ("weighted-local", .kind .weightedLocal),
   ("first-fit", .firstFit), ("worst-erm", .worstErm), ("majority", .majority)]

namespace Read
open Json
variable (H : Class) (s : Setting)

def signed (json : Json) : Attempt Rat := do
  let text ← json.name
  if text.startsWith "-" then return -(← exact (.text ((← json.bytes).extract 1 text.utf8ByteSize))) else json.exact

def task (json : Json) : Attempt Distribution := do
  let task : Distribution ← json.listOf fun
    | .list #[x, y, weight] => return ((← under H.points.length x, ← under H.labels.length y), ← weight.positive)
    | _ => invalid "an example is not [point, label, weight]"
  _ ← withoutRepeats (task.map (·.1)) >>= filled
  ensure (task.all (some ·.1.2 ≠ s.undefined)) "an example is undefined"
  ensure (s.agnostic || H.rows.any fun row => task.all fun ((x, y), _) => row[x]? = some y) "no hypothesis gives the labels of a task"
  return task

def trial (json : Json) : Attempt Trial := do
  let tasks ← json.at_ "tasks" (listOf (task H s) · >>= filled)
  return { tasks, contender := ← json.at_ "learner" (oneOf Contender.names), m := ← json.at_ "m" (under 10001)
           prior := ← json.at_ "prior" (some <$> weights tasks.length ·) (some none)
           above := ← json.at_ "above" (some <$> exact ·) (some none) }

def view (json : Json) : Attempt View :=
  json.at_ "sees" (oneOf ([("sequence", .sequence), ("multiset", .multiset)] ++ if s.agnostic then [] else [("version space", .space)]))

def lots (members : Nat) : Json → Attempt (List Entry) := keyed (2 ^ 63) fun
  | key, [lists, shares] => do
    let lists ← listOf (listOf (under members) · >>= filled) lists
    ensure (lists.all (·.length ≤ s.listSize)) "a list is too long"
    return { key, lists, numbers := ← weights lists.length shares }
  | _, _ => invalid "an entry has the wrong length"

def strategy (json : Json) : Attempt Strategy := do
  match ← json.at_ "type" name with
  | "answer table" =>
    json.shaped ["type", "sees", "table"]
    return .answers (← view s json) (← json.at_ "table" (lots s H.labels.length))
  | "pick table" =>
    json.shaped ["type", "sees", "rows", "table"]
    let rows ← json.at_ "rows" (listOf (listOf (under H.labels.length)))
    ensure (rows.all (·.length = H.points.length)) "a row has the wrong length"
    return .picks (← view s json) rows (← json.at_ "table" (lots s (H.rows.length + rows.length)))
  | "preferences" => .preferences <$> only json "table" (keyed H.points.length (preference H.rows.length))
  | "psi" =>
    json.shaped ["type", "denominator", "rows", "table"]
    ensure (← json.at_ "rows" items).isEmpty "psi is on other rows than the class's"
    return .psi (← json.at_ "denominator" positive) (← json.at_ "table" (keyed H.points.length psiValues))
  | "replay" => json.shaped ["type"] *> pure .replay
  | type => unknown type

def hardness (trial : Trial) (json : Json) : Attempt Hardness := do
  match ← json.at_ "type" name with
  | "prior" =>
    json.shaped ["type", "sees", "weights"]
    let marginals := trial.tasks.map fun task => (task.map fun ((x, _), weight) => [x, weight]).mergeSort
    let isStrict := (labels H s).all fun p => (labels H s).all fun y => p = y || cost s p y ≠ 0
    let view ← view s json
    ensure (view = .multiset || view = .space && isStrict && marginals.all (some · = marginals.head?)) "that view hides something from the learner"
    .prior <$> json.at_ "weights" (weights trial.tasks.length)
  | "replay" => json.shaped ["type"] *> pure .replay
  | "every ranking" => only json "parts" items *> pure .everyRanking
  | type => unknown type

end Oigsat.Read
