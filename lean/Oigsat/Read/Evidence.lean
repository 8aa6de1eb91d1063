import Oigsat.Certificate
import Oigsat.Read.Shapes
/-! Reading evidence. No claim depends on this file. -/
namespace Oigsat.Read
open Json
variable (H : Class)

def unknown {α : Type} (type : String) : Attempt α := invalid s!"the type {quoted type} proves nothing here"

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

def table (entry : List Nat → List Json → Attempt Entry) (json : Json) : Attempt (List Entry) := do
  let bound := max H.points.length H.labels.length
  let entries ← json.listOf fun json => do
    let key :: rest := (← json.items).toList | invalid "an entry is empty"
    entry (← listOf (under bound) key) rest
  withoutRepeats (entries.map (·.key)) *> pure entries

def hypotheses (json : Json) : Attempt (List Nat) := listOf (under H.rows.length) json >>= withoutRepeats

def preferences (json : Json) : Attempt (List Entry) := only json "table" <| table H fun
  | key, [listed] => return { key, hypotheses := ← hypotheses H listed }
  | _, _ => invalid "an entry has the wrong length"

def guarantee (json : Json) : Attempt Guarantee := do
  let unit := json.shaped ["type", "denominator", "table"] *> json.at_ "denominator" positive
  match ← json.at_ "type" name with
  | "preferences" => .preferences <$> preferences H json
  | "every choice" => json.shaped ["type"] *> pure .everyChoice
  | "lotteries" =>
    let unit ← unit
    .lotteries <$> json.at_ "table" (table H fun
      | key, [listed, shares] => do
        let hypotheses ← hypotheses H listed
        let numbers ← weights hypotheses.length shares
        if numbers.sum = unit then return { key, hypotheses, numbers } else invalid "a lottery is no distribution"
      | _, _ => invalid "an entry has the wrong length")
  | "psi" => return .psi (← unit) (← json.at_ "table" (table H fun
    | key, [values] => return { key, numbers := ← listOf (under (10 ^ 100)) values }
    | _, _ => invalid "an entry has the wrong length"))
  | type => unknown type

def refutation (demand : Demand) (json : Json) : Attempt Refutation := do
  let cases := listOf (pairOf (sample H) natural)
  match ← json.at_ "type" name with
  | "preferences" => .preferences <$> preferences H json
  | "core" => .core <$> only json "cases" cases
  | "weights" =>
    json.shaped ["type", "cases", "weights"]
    let cases ← json.at_ "cases" cases
    return .weights cases (← json.at_ "weights" (weights cases.length))
  | "clashes" =>
    json.shaped ["type", "cases", "clashes", "weights"]
    let clashes ← json.at_ "clashes" (listOf (listOf natural · >>= withoutRepeats))
    return .clashes (← json.at_ "cases" cases) clashes (← json.at_ "weights" (weights clashes.length))
  | "hollow" => if demand.kind = .global then return .unproved "the witness by a hollow labelling" else unknown "hollow"
  | "proof" => if demand.randomized then unknown "proof" else json.at_ "alpha" exact *> pure (.unproved "a DRAT proof")
  | type => unknown type

end Oigsat.Read
