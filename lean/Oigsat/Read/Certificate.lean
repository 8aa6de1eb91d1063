import Oigsat.Read.Risk
import Oigsat.Read.Versions
/-! Reading the class, the questions and the claims of a certificate, in any released version. -/
namespace Oigsat

def Kind.names : List (String × Kind) :=
  [("optimal", .optimal), ("proper", .proper), ("erm", .erm), ("worst-erm", .worstErm), ("global", .global), ("local", .local),
   ("acyclic", .acyclic), ("weighted-global", .weightedGlobal), ("weighted-local", .weightedLocal)]

namespace Read
open Json

def hypothesisClass (json : Json) : Attempt Class := do
  json.shaped ["points", "labels", "rows"]
  let names (json : Json) := listOf name json >>= filled >>= withoutRepeats
  return { points := ← json.at_ "points" names, labels := ← json.at_ "labels" names, rows := ← json.at_ "rows" (listOf (listOf natural)) }

variable (H : Class)

def distances : List (String × Nat) := [("absolute", 1), ("squared", 2)]

def byDistance (power : Nat) : Option (List (List Rat)) :=
  (H.labels.mapM (decimal? ·.toList)).map fun values => values.map fun p => values.map fun y => (p - y).abs ^ power

def lossTable : Json → Attempt (List (List Rat))
  | .object rows => do
    let table ← rows.mapM fun
      | (p, .object row) => return (p, ← row.mapM fun (y, loss) => return (y, ← loss.exact))
      | _ => invalid "it is not a table"
    ensure (table.all fun (p, row) => (row.lookup p).all (· = 0)) "a right prediction has a loss"
    (H.labels.mapM fun p => H.labels.mapM fun y => table.lookup p >>= (·.lookup y)).elim (invalid "it lacks a label") pure
  | json => do
    (byDistance H (← oneOf distances json)).elim (invalid "a label is no number") pure

def flags := ["kind", "agnostic", "fractional", "acyclic"]
def extensions := ["list_size", "undefined", "loss"]

def setting (json : Json) : Attempt Setting := do
  let flag (key : String) := json.at_ key boolean (some false)
  let (fractional, acyclic) := (← flag "fractional", ← flag "acyclic")
  ensure (!(fractional && acyclic)) "the question is fractional and acyclic"
  let listSize ← json.at_ "list_size" positive (some 1)
  let mark ← json.at_ "undefined" (some <$> name ·) (some none)
  let loss ← json.at_ "loss" (fun json => limit (H.labels.length ^ 2 ≤ 30000000) "the loss is too large" *> some <$> lossTable H json) (some none)
  ensure (loss.isNone || listSize = 1 && mark.isNone) "a loss goes with no list or mark"
  return { agnostic := ← flag "agnostic", listSize, loss, undefined := mark.bind H.labels.idxOf?
           style := if fractional then .randomized else if acyclic then .ordered else .deterministic }

def tree (version : Nat) (json : Json) : Attempt Tree := do
  json.shaped (flags ++ ["n", "twins", "alpha", "symmetries", "nodes"]) extensions
  return { setting := ← setting H json, n := ← json.at_ "n" positive, α := ← json.at_ "alpha" exact
           kind := ← json.at_ "kind" (oneOf [("repeats", .repeats), ("distinct", .distinct), ("up to", .upTo)])
           twins := ← json.at_ "twins" boolean, symmetries := ← json.at_ "symmetries" (listOf naturals)
           branches := ← json.at_ "nodes" (branches version) }

def samples (s : Setting) (json : Json) : Attempt Samples := do
  let (n, distinct, upTo) := (← json.at_ "n" positive, ← json.at_ "distinct" boolean, ← json.at_ "up_to" boolean (some false))
  ensure (!distinct || n ≤ H.points.length) "n exceeds the points"
  ensure (!(upTo && s.agnostic)) "up_to is for the realizable setting"
  limit (n ≤ 30000000) "n is too large"
  return if upTo ∧ H.points.length ≤ n then .anySize distinct else .all n upTo distinct

def demand (s : Setting) (json : Json) : Attempt Demand := do
  let (kind, n) := (← json.at_ "learner" (oneOf Kind.names), ← json.at_ "n" positive)
  let repeats ← json.at_ "repeats" boolean (some false)
  let bound : Json → Attempt Rat
    | .nat α => ensure (s.loss.isSome || α < n) "a bound is too large" *> pure α
    | json => ensure s.loss.isSome "a bound is not a whole number" *> json.exact
  let given ← json.at_ "given" (listOf (pairOf positive bound))
  ensure (s.style ≠ .randomized || kind ∈ [.optimal, .proper, .erm]) "that kind is not randomized"
  ensure (repeats || n ≤ H.points.length) "n exceeds the points"
  ensure (given.all (·.1 < n) && (given.isEmpty || kind ∈ [.global, .local, .weightedGlobal, .weightedLocal])) "given is wrong"
  return { kind, repeats, n, given }

def riskStatement (json : Json) : Attempt Statement := do
  let sides := [("lower", "at_least"), ("upper", "at_most")].filter (json.get? ·.1 |>.isSome)
  json.shaped (["question", "claim"] ++ (← filled sides).flatMap fun (side, bound) => [side, bound])
  let question ← json.at_ "question" pure
  if (question.at_ "tasks" name).toOption = some "any" then return .unspecified "a risk over every distribution"
  if (question.at_ "learner" name).toOption = some "given" then return .unspecified "the risk of a given rule"
  question.shaped ["kind", "learner", "m", "tasks"] (["prior", "above", "agnostic"] ++ extensions)
  ensure ((← question.at_ "kind" name) = "risk") "the question is not about a risk"
  let s ← setting H question
  let trial ← trial H s question
  let side {γ : Type} (key bound : String) (read : Json → Attempt γ) : Attempt (Option (Rat × γ)) :=
    (json.get? key).mapM fun _ => return (← json.at_ bound signed, ← json.at_ key read)
  return .risk s trial (← side "lower" "at_least" (hardness H s trial)) (← side "upper" "at_most" (strategy H s))

/-- The claims that the specification has no words for, each with its kind of question. -/
def unspecifiedKinds := [("found", "extremal"), ("none", "extremal"), ("errs", "audit"), ("between", "measure")]

def statement (json : Json) : Attempt Statement := do
  let claim ← json.at_ "claim" name
  if claim = "risk" then return ← riskStatement H json
  if let some kind := unspecifiedKinds.lookup claim then return .unspecified s!"the kind {kind}"
  let (relation, sides) ← json.at_ "claim" <| oneOf [("optimal", (Relation.exactly, ["lower", "upper"])),
    ("holds", (.atMost, ["upper"])), ("fails", (.moreThan, ["lower"])), ("at least", (.atLeast, ["lower"]))]
  json.shaped (["question", "claim", "alpha"] ++ sides)
  let (question, α) := (← json.at_ "question" pure, ← json.at_ "alpha" exact)
  let side {γ : Type} (key : String) (read : Json → Attempt γ) := json.at_ key (orNull read)
  match ← question.at_ "kind" name with
  | "sample" =>
    question.shaped (flags ++ ["sample"]) (extensions ++ ["require", "forbid"])
    let (s, sample) := (← setting H question, ← question.at_ "sample" (sample H))
    let wishes (key : String) (required : Bool) : Attempt (List (Nat × Nat × Bool)) := question.at_ key (absent := some []) <| listOf fun json =>
      (fun (position, vertex) => (position, vertex, required)) <$> pairOf (under sample.length) natural json
    let (wishes, lower, upper) := ((← wishes "require" true) ++ (← wishes "forbid" false), ← side "lower" witness, ← side "upper" orientation)
    if wishes.isEmpty then return .hall s (.one sample) relation α (lower.map (⟨sample, ·⟩)) (upper.map .learner)
    ensure (s.listSize = 1 && s.loss.isNone) "required and forbidden predictions go with no list or loss"
    return .wishes s sample wishes relation α lower upper
  | "hall" =>
    question.shaped (flags ++ ["n", "distinct"]) (extensions ++ ["up_to"])
    let s ← setting H question
    let (n, lower) := (← question.at_ "n" positive, ← side "lower" (worstSample H))
    ensure (lower.all (·.sample.length ≤ n)) "the worst sample has more than n points"
    return .hall s (← samples H s question) relation α lower (← side "upper" (cover H))
  | "learner" =>
    question.shaped ["kind", "learner", "n", "given"] (["fractional", "repeats", "agnostic"] ++ extensions)
    let s ← setting H question
    let demand ← demand H s question
    return .learner s demand relation α (← side "lower" (refutation H s demand)) (← side "upper" (guarantee H s demand))
  | _ => invalid "the question is of no known kind"

def certificate (content : ByteArray) : Attempt Certificate := do
  limit (!(content[0]?.any (0xFE ≤ ·) && content[1]?.any (0xFE ≤ ·))) "the file is UTF-16; save it as UTF-8"
  let json ← Json.parse content
  ensure ((json.at_ "format" name).toOption = some "oigsat certificate") "this is not an oigsat certificate"
  let version ← json.at_ "version" positive
  limit (version ≤ latest) s!"the certificate's format is later than version {latest}; upgrade oigsat"
  json.shaped ["format", "version", "class", "statements"] ["writer", "trees"]
  keepsTo version json
  let H ← json.at_ "class" hypothesisClass
  return { hypotheses := H, trees := ← json.at_ "trees" (listOf (tree H version)) (some [])
           statements := ← json.at_ "statements" (listOf (statement H) · >>= filled) }

end Oigsat.Read
