import Oigsat.Certificate
import Oigsat.Read.Shapes
/-! Reading evidence. No claim depends on this file. -/
namespace Oigsat.Read
open Json
variable (H : Class)

def unknown {α : Type} (type : String) : Attempt α := invalid s!"the type {quoted type} proves nothing here"

def oneOf {α : Type} (options : List (String × α)) (json : Json) : Attempt α := do
  (options.lookup (← json.name)).elim (invalid s!"it is none of {options.map (·.1)}") pure

def digits (json : Json) : Attempt Digits := return ⟨← json.at_ "denominator" positive, ← json.at_ "digits" bytes⟩

/-- Evidence with one key beside its type. -/
def only {α : Type} (json : Json) (key : String) (read : Json → Attempt α) : Attempt α := json.shaped ["type", key] *> json.at_ key read

def orientation (json : Json) : Attempt Orientation := do
  let shares (make : Nat → Array Nat → Orientation) := do
    json.shaped ["type", "denominator", "shares"]
    return make (← json.at_ "denominator" positive) (← json.at_ "shares" naturals)
  match ← json.at_ "type" name with
  | "heads" => .heads <$> only json "heads" naturals
  | "order" => .order <$> only json "vertices" naturals
  | "predictions" => .predictions <$> only json "labels" naturals
  | "shares" => shares .shares
  | "distributions" => shares .distributions
  | "packed" => json.shaped ["type", "denominator", "digits"] *> .packed <$> digits json
  | type => unknown type

def witness (json : Json) : Attempt Witness := do
  match ← json.at_ "type" name with
  | "dense set" => .denseSet <$> only json "vertices" naturals
  | "core" => .core <$> only json "vertices" naturals
  | "prior" => .prior <$> only json "weights" naturals
  | "proof" => json.at_ "alpha" exact *> pure .refutation
  | type => unknown type

def leaf (version : Nat) (json : Json) : Attempt Leaf := do
  let bare (leaf : Leaf) := json.shaped ["type"] *> pure leaf
  match ← json.at_ "type" name with
  | "layers" =>
    json.shaped ["type", "sparse", "denominator", "digits"]
    return .layers (← json.at_ "sparse" boolean) (← digits json)
  | "fillers" => return .fillers (← only json "orientations" (listOf orientation)) false
  | "no sample" => bare .noSample
  | "largest loss" => bare .largestLoss
  | "label count" => bare .labelCount
  | "covering" => bare .covering
  | "peeling" => bare (.peeling false)
  | "sparse peeling" => bare (.peeling true)
  | "symmetry" => .symmetry <$> only json "index" natural
  | "prefix" => .prefixBound <$> only json "evidence" orientation
  | "vc" => .vc <$> only json "dimension" (under 64)
  | "halves" => .halves <$> only json "dimension" (under 64)
  | "ds" => .ds <$> only json "dimension" (under 64)
  | _ => return .learner (← orientation json) (version == 2)

/-- The nodes come in preorder, so from the end each branch follows its two subtrees. -/
def branches (version : Nat) (json : Json) : Attempt Branches := do
  let add : Json → List Branches → Attempt (List Branches)
    | .nat x, taken :: dropped :: later => pure (.branch x taken dropped :: later)
    | .nat _, _ => invalid "the tree ends before it covers every sample"
    | node, later => (.leaf · :: later) <$> leaf version node
  let [root] ← (← json.items).foldrM add [] | invalid "the nodes are not one tree"
  return root

def worstSample (json : Json) : Attempt Lower := do
  json.shaped ["type", "sample", "evidence"]
  let "worst sample" ← json.at_ "type" name | unknown (← json.at_ "type" name)
  return ⟨← json.at_ "sample" (sample H), (← json.at_ "evidence" (orNull witness)).getD .none⟩

def cover (json : Json) : Attempt Upper := do
  match ← json.at_ "type" name with
  | "tree" => .tree <$> only json "index" natural
  | "every sample" => .everySample <$> only json "samples" (listOf fun entry => do
    entry.shaped ["sample", "evidence"]
    return (← entry.at_ "sample" (sample H), ← entry.at_ "evidence" orientation))
  | type => unknown type

def weights (count : Nat) (json : Json) : Attempt (List Nat) := do
  let weights ← listOf natural json
  if weights.length = count ∧ 0 < weights.sum then return weights else invalid "the weights are wrong"

def keyed (bound : Nat) (entry : List Nat → List Json → Attempt Entry) (json : Json) : Attempt (List Entry) := do
  let entries ← json.listOf fun json => do
    let key :: rest := (← json.items).toList | invalid "an entry is empty"
    entry (← listOf (under bound) key) rest
  withoutRepeats (entries.map (·.key)) *> pure entries

variable (s : Setting) (demand : Demand)

def table := keyed (max (max H.points.length H.labels.length) demand.n)

/-- A list in a table has hypotheses, but for two kinds outside the plain setting. -/
def options : Nat :=
  if demand.kind = .optimal ∧ ¬ s.IsPlain then H.labels.length
  else if demand.kind = .acyclic ∧ s.agnostic then (labels H s).length ^ min demand.n 64
  else H.rows.length

def preferred (count : Nat) (json : Json) : Attempt (List Nat) := listOf (under count) json >>= withoutRepeats

def preference (count : Nat) : List Nat → List Json → Attempt Entry
  | key, [listed] => return { key, lists := [← preferred count listed], numbers := [1] }
  | _, _ => invalid "an entry has the wrong length"

def psiValues : List Nat → List Json → Attempt Entry
  | key, [values] => return { key, numbers := ← listOf natural values }
  | _, _ => invalid "an entry has the wrong length"

def preferences (json : Json) : Attempt (List Entry) := only json "table" (table H demand (preference (options H s demand)))

def guarantee (json : Json) : Attempt Guarantee := do
  let unit := json.shaped ["type", "denominator", "table"] *> json.at_ "denominator" positive
  match ← json.at_ "type" name with
  | "preferences" => .preferences <$> preferences H s demand json
  | "every choice" => json.shaped ["type"] *> pure .everyChoice
  | "lotteries" =>
    let (unit, count) := (← unit, options H s demand)
    .lotteries <$> json.at_ "table" (table H demand fun
      | key, [drawn, shares] => do
        let lists ← drawn.listOf fun | .nat one => preferred count (.list #[.nat one]) | several => preferred count several
        let numbers ← weights lists.length shares
        if numbers.sum = unit then return { key, lists, numbers } else invalid "a lottery is no distribution"
      | _, _ => invalid "an entry has the wrong length")
  | "psi" => return .psi (← unit) (← json.at_ "table" (table H demand psiValues))
  | type => unknown type

def cases : Json → Attempt (List StoredCase) :=
  listOf <| pairOf (sample H) fun | .nat h => pure (.row h) | labels => .labels <$> listOf natural labels

def clause : Json → Attempt (List Int) :=
  listOf fun | .nat (v + 1) => pure (v + 1) | .negative (v + 1) => pure (.negSucc v) | _ => invalid "a clause has a literal of no variable"

/-- Only a clash uses its levels, so wrong ones count as none. -/
def levels (json : Json) : List (Nat × Nat) :=
  let read : Attempt (List (Nat × Nat)) := do
    let pairs : List (Nat × Nat) ← listOf (pairOf (under H.rows.length) natural) json
    withoutRepeats (pairs.map (·.1)) *> pure pairs
  read.toOption.getD []

def hinted (json : Json) : Attempt Hinted := do
  json.shaped ["type", "alpha", "cases", "duels", "clauses", "denominator", "levels", "steps"]
  let (clauses, stored) := (← json.at_ "clauses" (listOf clause), (← json.at_ "levels" items).toList)
  let weighs := demand.kind ∈ [Kind.weightedGlobal, .weightedLocal]
  ensure (stored.length = if weighs then clauses.length else 0) "the levels do not go with the clauses"
  return { α := ← json.at_ "alpha" (under (demand.n + 1)), cases := ← json.at_ "cases" (cases H)
           duels := ← json.at_ "duels" (listOf (pairOf positive natural)), unit := ← json.at_ "denominator" positive
           clauses := if weighs then clauses.zip (stored.map (levels H)) else clauses.map (·, [])
           steps := ← json.at_ "steps" (listOf (pairOf clause (listOf natural))) }

def refutation (json : Json) : Attempt Refutation := do
  match ← json.at_ "type" name with
  | "preferences" => .preferences <$> preferences H s demand json
  | "core" => .core <$> only json "cases" (cases H)
  | "weights" =>
    json.shaped ["type", "cases", "weights"]
    let cases ← json.at_ "cases" (cases H)
    return .weights cases (← json.at_ "weights" (weights cases.length))
  | "clashes" =>
    json.shaped ["type", "cases", "clashes", "weights"]
    let clashes ← json.at_ "clashes" (listOf (listOf natural · >>= withoutRepeats))
    return .clashes (← json.at_ "cases" (cases H)) clashes (← json.at_ "weights" (weights clashes.length))
  | "refutation" => .hinted <$> hinted H demand json
  | "hollow" =>
    json.shaped ["type", "points", "labels"]
    let (points, labels) := (← json.at_ "points" (sample H), ← json.at_ "labels" (listOf natural))
    ensure (points.length = labels.length) "the points are wrong"
    return .hollow ((points.zip labels).mergeSort (·.1 ≤ ·.1))
  | "proof" => if s.style = .randomized then unknown "proof" else json.at_ "alpha" exact *> pure (.unproved "a DRAT proof")
  | type => unknown type

end Oigsat.Read
