import Oigsat.Certificate
import Oigsat.Claim
import Oigsat.Learner.Clashes
import Oigsat.Learner.Clauses
import Oigsat.Learner.Orders
import Oigsat.Learner.Replay
import Oigsat.Learner.Weights
import Oigsat.Risk.Prior
import Oigsat.Sample.Wishes
import Oigsat.Sample.Witnesses
import Oigsat.Search.Trees
/-! The checker, and the theorem that what it reports is true. -/
namespace Oigsat

variable {H : Class}

/-- A claim with its proof, or the name of a rule that has none. -/
abbrev Finding (H : Class) := Except String { claim : Claim // claim.Holds H }

/-- A rule without a proof leaves the rest of the certificate to be checked. -/
def Attempt.deferred {α : Type} : Attempt α → Attempt (Except String α)
  | .ok value => pure (.ok value)
  | .error (.unproved rule) => pure (.error rule)
  | .error other => throw other

def decideClaim (question : Question) (relation : Relation) (α : Rat) (upper : Unit → Checked (question.Enough H α))
    (lower : Unit → Attempt (Floor (question.Enough H))) : Attempt (List (Finding H)) := do
  let short (value : Rat) := s!"the witness shows only that alpha is at least {value}"
  let atMost (_ : Unit) := (upper ()).deferred
  let atLeast (_ : Unit) : Attempt (Except String (Proof (∀ β, question.Enough H β → α ≤ β))) := Attempt.deferred do
    let ⟨value, bound⟩ ← lower ()
    let ⟨enough⟩ ← require (α ≤ value) (short value)
    return ⟨fun β suffices_ => Rat.le_trans enough (bound β suffices_)⟩
  let found (relation : Relation) (result : Except String (Proof (Claim.Holds H ⟨question, relation, α⟩))) : Finding H :=
    result.map fun holds => ⟨_, holds.down⟩
  match relation with
  | .atMost => return [found .atMost (← atMost ())]
  | .atLeast => return [found .atLeast (← atLeast ())]
  | .moreThan => return [found .moreThan (← Attempt.deferred do
    let ⟨value, bound⟩ ← lower ()
    let ⟨more⟩ ← require (α < value) (short value)
    return ⟨fun enough => Rat.not_le.2 more (bound α enough)⟩)]
  | .exactly =>
    match ← atLeast (), ← atMost () with
    | .ok below, .ok above => return [found .exactly (.ok ⟨above.down, below.down⟩)]
    | below, above => return [found .atMost above, found .atLeast below]

instance {samples : Samples} {sample : List Nat} : Decidable (samples.Has H sample) := by
  cases samples <;> unfold Samples.Has <;> infer_instance

/-- The trees are checked beside the witnesses. -/
abbrev Trees (H : Class) := Array ((s : Setting) × Task (Attempt (Finished H s)))

def Context.checkUpper {s : Setting} (c : Context H s) (trees : Trees H) {α : Rat} (allows : s.Allows α) :
    (samples : Samples) → Option Upper → Checked (Suffices H s samples α)
  | .one sample, some (.learner orientation) => do
    let ⟨keeps⟩ ← c.checkLearner sample allows orientation
    return ⟨allows.1, fun _ (same : _ = _) => same ▸ keeps⟩
  | .all n upTo distinct, some (.everySample entries) => c.checkEverySample n upTo distinct α entries
  | samples, some (.tree index) => do
    let some ⟨setting, result⟩ := trees[index]? | invalid "a statement names no tree"
    let ⟨same⟩ ← require (setting = s) "the tree is about other samples"
    let ⟨holds⟩ ← (← result.get).serve α samples
    return ⟨same ▸ holds⟩
  | _, _ => invalid unsuited

def Context.checkLower {s : Setting} (c : Context H s) (samples : Samples) (lower : Option Lower) :
    Attempt (Floor (Suffices H s samples)) := do
  let zero : Floor (Suffices H s samples) := ⟨0, fun _ enough => enough.1⟩
  let some ⟨sample, witness⟩ := lower | return zero
  let ⟨has⟩ ← require (samples.Has H sample) "the worst sample is not one of the question's"
  let some floor ← c.checkWitness sample witness | return zero
  return floor.of fun _ enough => ⟨enough.1, enough.2 sample has⟩

def Context.checkRefutation {s : Setting} (c : Context H s) (demand : Demand) (suits : demand.kind.Suits s) (refutation : Refutation) :
    Attempt (Floor (demand.Met H s)) := do
  if worst : demand.kind = .worstErm then
    match refutation with
    | .preferences table => c.blame demand worst table
    | .unproved rule => throw (.unproved rule)
    | _ => invalid unsuited
  else if let .hinted proof := refutation then c.byClauses demand worst proof
  else
    let floor ← match refutation with
      | .unproved rule => throw (.unproved rule)
      | .preferences _ | .hinted _ => invalid unsuited
      | .weights cases weights => do c.byWeights demand suits ((← c.listed demand cases).zip weights)
      | .core cases => do
        ensure (demand.kind.orients || !(s.agnostic && demand.repeats)) unsuited
        let cases ← c.listed demand cases
        pure (c.byCore demand (← require _ unsuited).down (← require _ unsuited).down cases (← require _ unsuited).down)
      | .hollow labelling => do c.byHollow demand (← require _ unsuited).down (← require _ unsuited).down labelling
      | .clashes cases clashes weights => do c.byClashes demand (← c.listed demand cases) (clashes.zip weights)
    return floor.of fun _ met => have ⟨risk, has, keeps, _⟩ := (if_neg worst).mp met.2; ⟨met.1, risk, has, keeps⟩

def Statement.check (table : Table H) (trees : Trees H) : Statement → Attempt (List (Finding H))
  | .unspecified what => pure [.error what]
  | .hall s samples relation α lower upper => do
    let c ← Context.of table s
    let ⟨allows⟩ ← require (s.Allows α) "alpha must be a whole number here"
    decideClaim (.hall s samples) relation α (fun _ => c.checkUpper trees allows samples upper) fun _ => c.checkLower samples lower
  | .wishes s sample numbered relation α lower upper => do
    let c ← Context.of table s
    let ⟨allows⟩ ← require (s.Allows α) "alpha must be a whole number here"
    let vertices := (← c.graph sample).vertices.toArray
    let wishes ← numbered.mapM fun (hidden, vertex, required) =>
      vertices[vertex]?.elim (invalid "a required or forbidden prediction names no vertex") fun v => pure ⟨hidden, v.labels, required⟩
    decideClaim (.wishes s sample wishes) relation α
      (fun _ => upper.elim (invalid unsuited) fun orientation => do return ⟨allows.1, (← c.checkWishes sample wishes α orientation).down⟩)
      fun _ => do
        let floor ← c.checkLower (.one sample) (lower.map (⟨sample, ·⟩))
        return floor.of fun _ enough => ⟨enough.1, enough.1, fun _ (same : _ = _) => same ▸ enough.2.keeps⟩
  | .learner s demand relation α lower upper => do
    let c ← Context.of table s
    let ⟨suits⟩ ← require (demand.kind.Suits s) "a loss goes with no list or order of the labellings"
    ensure (s.Allows α) "alpha must be a whole number here"
    decideClaim (.learner s demand) relation α (fun _ => upper.elim (invalid unsuited) (c.checkGuarantee demand α))
      fun _ => lower.elim (pure ⟨0, fun _ met => met.1⟩) (c.checkRefutation demand suits)
  | .risk s trial lower upper => do
    let c ← Context.of table (trial.styled s)
    let decided (relation : Relation) (α : Rat) := decideClaim (.risk s trial) relation α
      (fun _ => upper.elim (invalid unsuited) (c.checkStrategy trial α ·.2)) fun _ => lower.elim (invalid unsuited) (c.checkHardness trial α ·.2)
    let bounds := lower.toList.map (Relation.atLeast, ·.1) ++ upper.toList.map (.atMost, ·.1)
    if let [(_, least), (_, most)] := bounds then
      if least = most then return ← decided .exactly most
    bounds.flatMapM fun (relation, α) => decided relation α

def Certificate.findings (certificate : Certificate) : Attempt (List (Finding certificate.hypotheses)) := do
  let table ← Table.of certificate.hypotheses
  let trees : Trees _ := certificate.trees.toArray.map fun tree => ⟨_, .spawn fun _ => tree.check table⟩
  let findings ← certificate.statements.mapM (·.check table trees)
  for tree in trees do
    _ ← tree.2.get.deferred
  return findings.flatten

structure Report where
  proved : List Claim
  unproved : List String

def check (certificate : Certificate) : Except Failure Report :=
  certificate.findings.map fun findings =>
    { proved := findings.filterMap fun | .ok claim => some claim.val | .error _ => none
      unproved := findings.filterMap fun | .ok _ => none | .error rule => some rule }

theorem check_sound {certificate : Certificate} {report : Report} (accepts : check certificate = .ok report) :
    ∀ claim ∈ report.proved, claim.Holds certificate.hypotheses := by
  unfold check at accepts
  generalize certificate.findings = result at accepts
  cases result <;> cases accepts
  intro claim mem
  obtain ⟨finding, _, eq⟩ := List.mem_filterMap.1 mem
  cases finding with
  | error => cases eq
  | ok found => exact Option.some.inj eq ▸ found.property

end Oigsat
