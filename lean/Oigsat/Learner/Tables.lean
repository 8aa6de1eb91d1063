import Std.Data.HashMap
import Oigsat.Learner.Cases
/-! From a stored table to a learner of the kind. What the table means needs no proof, since the learner is replayed. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand)

abbrev OfKind (H : Class) (s : Setting) (kind : Kind) := { risk : Risk // kind.Has H s risk }

/-- A lottery that the learner may not hold yields to the first options. -/
def mend (s : Setting) (among : List Nat) (full : Bool) (wish : Lottery) : Lottery :=
  if IsLottery s among full wish then wish else [(among.take s.listSize, 1)]

include c in
theorem Context.mend_isLottery {among : List Nat} (some : among ≠ []) (nodup : among.Nodup) (full : Bool) (wish : Lottery) :
    IsLottery s among full (mend s among full wish) := by
  unfold mend
  split
  · assumption
  · exact ⟨by simp, .inr rfl, List.forall_mem_singleton.2 ⟨fun _ => List.mem_of_mem_take,
      by simp [some, Nat.ne_of_gt c.sane.listSize], List.length_take_le .., fun _ => ⟨nodup.sublist (List.take_sublist ..), List.length_take⟩⟩⟩

theorem Context.mend_among (kind : Kind) (seen : Labelled) (full : Bool) (wish : Lottery) :
    IsLottery s (c.among kind seen) full (mend s (c.among kind seen) full wish) := by
  refine c.mend_isLottery ?_ ?_ .. <;> simp only [Context.among, Context.best, c.all_eq] <;> split
  · exact cheapest_ne_nil c.all_ne_nil
  · exact c.all_ne_nil
  · exact cheapest_eq ▸ nodup_filter _ List.nodup_range
  · exact List.nodup_range

/-- The first options that fill a list, if the listed ones come before the others. -/
def firsts (s : Setting) (listed options : List Nat) : List Nat :=
  (listed.filter (· ∈ options) ++ options.filter (· ∉ listed)).take s.listSize

/-- The labels that an `optimal` learner names. In the plain setting it lists hypotheses. -/
def Context.named (d : Decision) (listed : List Nat) : List Nat :=
  let fit := c.all.filter fun h => d.seen.all fun p => c.label h p.1 = p.2
  if s.IsPlain then (firsts s listed fit).map (c.label · d.x)
  else
    let truths := if s.agnostic then labels H s else (distinct (fit.map (c.label · d.x))).filter (some · ≠ s.undefined)
    if truths.length ≤ s.listSize then truths else firsts s listed (labels H s)

def byKey (table : List Entry) : Std.HashMap (List Nat) Entry := .ofList (table.map fun entry => (entry.key, entry))

def keyOf (seen : Labelled) : List Nat := seen.map (·.1) ++ seen.map (·.2)

/-- A learner that draws one of the lists of preferences that it has for a training set, or for a decision. -/
def Context.drawer (kind : Kind) (forSet : Labelled → Lottery) (forDecision : Decision → Lottery) : Attempt (OfKind H s kind) :=
  if optimal : kind = .optimal then
    pure ⟨fun d => drawing s (mend s (labels H s) false ((forDecision d).map fun entry => (c.named d entry.1, entry.2))) id,
      optimal ▸ fun _ => ⟨_, c.mend_isLottery c.sane.someLabel nodup_labels .., rfl⟩⟩
  else do
    let ⟨picks⟩ ← require (kind = .proper ∨ kind = .erm ∨ kind = .worstErm) unsuited
    let lottery (seen : Labelled) : Lottery :=
      let among := c.among kind seen
      mend s among (kind = .worstErm) <| (forSet seen).map fun (listed, tickets) =>
        (if kind.mustFit then firsts s listed among else if listed.isEmpty then firsts s [] (c.best seen) else listed.take s.listSize, tickets)
    return ⟨fun d => drawing s (lottery d.seen) (c.label · d.x), by
      have is (seen : Labelled) : IsLottery s (c.among kind seen) (kind = .worstErm) (lottery seen) := c.mend_among ..
      simp only [Context.among, ← c.best_eq, c.all_eq] at is
      clear_value lottery
      rw [c.label_eq]
      rcases picks with rfl | rfl | rfl <;> exact fun seen => ⟨_, is seen, fun _ _ => rfl⟩⟩

def Context.drawerOf (table : List Entry) : Attempt (OfKind H s demand.kind) :=
  let table := byKey table
  let lottery (key : List Nat) : Lottery := (table[key]?.map fun entry => entry.lists.zip entry.numbers).getD [([], 1)]
  c.drawer demand.kind (lottery <| keyOf ·) fun d =>
    lottery (keyOf d.seen ++ if s.agnostic && demand.repeats then [d.x, d.position] else [d.x])

/-- The rank of each of `count` items. The listed ones come first. -/
def ranksOf (count : Nat) (listed : List Nat) : Array Nat :=
  listed.zipIdx.foldl (fun ranks (item, place) => ranks.setIfInBounds item place) (tabulate count (count + ·))

/-- One order for each key: none, or the test point. -/
def Context.ranker (kind : Kind) (table : List Entry) : Attempt (OfKind H s kind) := do
  let ⟨ranks⟩ ← require (kind = .global ∨ kind = .local) unsuited
  let table := byKey table
  let order (key : List Nat) := ranksOf c.size (table[key]?.elim [] (·.lists.flatten))
  let orders := if kind.seesX then tabulate H.points.length (order [·]) else #[order []]
  let rank (own : Array Nat) (h : Nat) := min (own.getD h 0) (2 * c.size)
  return ⟨fun d =>
      let own := orders.getD (if kind.seesX then d.x else 0) #[]
      c.scoring (fun h => c.loss d.seen h * (2 * c.size + 1) + rank own h) d.x, by
    have small (own) : ∀ h ∈ H.all, rank own h < 2 * c.size + 1 := fun _ _ => Nat.lt_succ_of_le (Nat.min_le_right ..)
    clear_value rank orders
    simp only [c.scoring_eq, ← c.ranked_eq (small _)]
    rcases ranks with rfl | rfl
    · exact ⟨rank (orders.getD 0 #[]), fun _ => rfl⟩
    · exact ⟨fun x => rank (orders.getD x #[]), fun _ => rfl⟩⟩

/-- One order for each sample: of its labellings if agnostic, and otherwise of the hypotheses. -/
def Context.orienter (table : List Entry) : Attempt (OfKind H s .acyclic) := do
  let table := byKey table
  let mut ranks : Std.HashMap Labelled Nat := {}
  for S in (← c.samples demand demand.n).val do
    let labellings := if s.agnostic then words (labels H s) S.length else c.all.map fun h => S.map (c.label h)
    for labelling in labellings, rank in ranksOf labellings.length (table[S]?.elim [] (·.lists.flatten)) do
      ranks := ranks.alter (S.zip labelling) fun earlier => some (min rank (earlier.getD rank))
  let last := 2 * (c.size + ranks.size)
  let rank (sample : Labelled) := ranks.getD sample last
  return ⟨fun d y => let own := rank (d.sample y); if MakesList H s y fun z => rank (d.sample z) ≤ own then 0 else 1, rank, fun _ _ => rfl⟩

def Context.preferring (table : List Entry) : Attempt (OfKind H s demand.kind) := do
  if acyclic : demand.kind = .acyclic then
    let ⟨risk, has⟩ ← c.orienter demand table
    return ⟨risk, acyclic ▸ has⟩
  else if demand.kind.scores then c.ranker demand.kind table else c.drawerOf demand table

/-- `ψ` is the table's numbers over `unit`. -/
def Context.weighing (kind : Kind) (unit : Nat) (table : List Entry) : Attempt (OfKind H s kind) := do
  let ⟨weighs⟩ ← require (kind = .weightedGlobal ∨ kind = .weightedLocal) unsuited
  let keys := if kind.seesX then (List.range H.points.length).map ([·]) else [[]]
  let stored := byKey table
  let values := keys.toArray.map fun key => stored[key]?.elim #[] (·.numbers.toArray.map (· * c.step.den))
  ensure (keys.length = table.length && values.all (·.size = c.size)) "psi does not have one value for each hypothesis under each key"
  let unit := unit * c.step.num.toNat
  let ⟨positive⟩ ← require (0 < unit) unsuited
  return ⟨fun d =>
      let (own, size) := (values.getD (if kind.seesX then d.x else 0) #[], max d.seen.length 1)
      c.scoring (fun h => c.loss d.seen h * unit + own.getD h 0 * size) d.x, by
    have positive : (0 : Rat) < unit := Rat.natCast_pos.2 positive
    clear_value values unit
    have scaled (seen : Labelled) (value : Nat → Nat) : (byScore fun h => (c.loss seen h * unit + value h * max seen.length 1 : Nat)) =
        byScore fun h => totalLoss H s seen h / seen.length + c.step * (value h / unit) := by
      have (a b m : Nat) : ((a * unit + b * m : Nat) : Rat) = (a + b / unit * m) * unit := by
        rw [Rat.add_mul, Rat.mul_assoc, Rat.mul_comm m, ← Rat.mul_assoc, Rat.div_mul_cancel (Rat.ne_of_gt positive)]
        simp
      rw [c.weighed_eq]
      funext g h
      simp only [byScore, this]
      exact decide_eq_decide.2 ⟨(Rat.le_of_mul_le_mul_right · positive), (Rat.mul_le_mul_of_nonneg_right · (Rat.le_of_lt positive))⟩
    simp only [c.scoring_eq, scaled]
    rcases weighs with rfl | rfl
    · exact ⟨fun h => c.step * (((values.getD 0 #[]).getD h 0 : Nat) / unit), fun _ => rfl⟩
    · exact ⟨fun x h => c.step * (((values.getD x #[]).getD h 0 : Nat) / unit), fun _ => rfl⟩⟩

end Oigsat
