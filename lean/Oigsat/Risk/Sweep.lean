import Oigsat.Basic.Group
import Oigsat.Risk.Arrivals
/-! Going through every way in which hypotheses can arrive, while the loads of `q` cases grow. -/
namespace Oigsat
variable {q : Nat} {ι : Type}

abbrev Loads (q : Nat) := Vector Nat q

abbrev Loads.Below (one two : Loads q) : Prop := ∀ i : Fin q, one[i.val] ≤ two[i.val]

/-- Without those that are no lower than another in any case. -/
def lightest : List (Loads q) → List (Loads q)
  | [] => []
  | own :: others => let kept := lightest others; if kept.any (·.Below own) then kept else own :: kept.filter (¬ own.Below ·)

theorem exists_lightest {all : List (Loads q)} {loads : Loads q} (mem : loads ∈ all) : ∃ kept ∈ lightest all, kept.Below loads := by
  induction all with
  | nil => cases mem
  | cons own others ih =>
    simp only [lightest]
    rcases List.mem_cons.1 mem with rfl | later <;> split
    next beaten => exact (List.any_eq_true.1 beaten).imp fun _ => And.imp_right of_decide_eq_true
    next => exact ⟨_, .head _, fun _ => Nat.le_refl _⟩
    next => exact ih later
    next =>
      obtain ⟨kept, inside, below⟩ := ih later
      by_cases beaten : own.Below kept
      · exact ⟨own, .head _, fun i => Nat.le_trans (beaten i) (below i)⟩
      · exact ⟨kept, .tail _ (List.mem_filter.2 ⟨inside, decide_eq_true beaten⟩), below⟩

/-- The decisions that one ranking makes. A full list adds its `excess` to the loads, and one case must reach its `need`. -/
structure Sweep (ι : Type) (q : Nat) where
  ordered : Bool
  size : Nat
  need : Loads q
  offers : ι → Offers
  excess : ι → List Nat → Loads q

/-- The decisions whose lists are not full, each with its list; and who can still add to one. -/
structure Stage (ι : Type) where
  left : List (ι × List Nat)
  coming : List Arrival
deriving DecidableEq, Hashable

variable (sweep : Sweep ι q)

def Sweep.listing (a : Arrival) (open_ : ι × List Nat) : ι × List Nat :=
  (open_.1, (((sweep.offers open_.1).filter fun offer => offer.1.1 = a.1 ∧ offer.1.2 ≤ a.2).map (·.2) ++ open_.2).eraseDups)

def Sweep.matters (left : List (ι × List Nat)) (a : Arrival) : Bool :=
  left.any fun open_ => (sweep.offers open_.1).any fun offer => offer.2 ∉ open_.2 ∧ a.1 = offer.1.1 ∧ a.2 ≤ offer.1.2

def Sweep.move (entry : Stage ι × Loads q) (a : Arrival) : Stage ι × Loads q :=
  let listed := entry.1.left.map (sweep.listing a)
  let left := listed.filter (¬ sweep.size ≤ ·.2.length)
  let paid := (listed.filter (sweep.size ≤ ·.2.length)).map fun full => sweep.excess full.1 full.2
  (⟨left, (entry.1.coming.erase a ++ [(a.1, a.2 + 1)]).filter (sweep.matters left)⟩, .ofFn fun i => entry.2[i.val] + ∑ own ∈ paid, own[i.val])

/-- What one learner pays at each decision, by the `clock` of its ranking, and in all. -/
structure Sweep.Truth where
  clock : Clock sweep.ordered
  pays : ι → Fin q → Rat
  total : Fin q → Rat
  nonneg : ∀ decision i, 0 ≤ pays decision i
  full : ∀ decision named, clock.Fills sweep.size (sweep.offers decision) named → ∀ i : Fin q,
    ((sweep.excess decision named)[i.val] : Nat) ≤ pays decision i

variable {sweep} (truth : sweep.Truth)

/-- The learner passes through this stage, and pays at least these loads by then. -/
structure Sweep.Truth.Passes (stage : Stage ι) (loads : Loads q) : Prop where
  turn : truth.clock.InTurn stage.coming
  leads : ∀ open_ ∈ stage.left, truth.clock.Leads (sweep.offers open_.1) open_.2
  covers : ∀ open_ ∈ stage.left, ∀ offer ∈ sweep.offers open_.1, offer.2 ∉ open_.2 → ∃ a ∈ stage.coming, a.1 = offer.1.1 ∧ a.2 ≤ offer.1.2
  pays : ∀ i : Fin q, (loads[i.val] : Nat) + (∑ open_ ∈ stage.left, truth.pays open_.1 i) ≤ truth.total i

variable {truth} {stage : Stage ι} {loads : Loads q}

theorem Sweep.Truth.Passes.within (passes : truth.Passes stage loads) (i : Fin q) : (loads[i.val] : Nat) ≤ truth.total i :=
  Rat.le_trans (by simpa [Rat.add_zero] using Rat.add_le_add_left.2 (sum_nonneg fun (open_ : ι × List Nat) _ => truth.nonneg open_.1 i)) (passes.pays i)

theorem Sweep.Truth.Passes.moves (passes : truth.Passes stage loads) (some : stage.coming ≠ []) :
    ∃ a ∈ nextOf sweep.ordered stage.coming, truth.Passes (sweep.move (stage, loads) a).1 (sweep.move (stage, loads) a).2 := by
  obtain ⟨a, next, mem, first⟩ := passes.turn.next some
  have leads : ∀ open_ ∈ stage.left.map (sweep.listing a), truth.clock.Leads (sweep.offers open_.1) open_.2 :=
    List.forall_mem_map.2 fun open_ inside => (passes.leads open_ inside).add fun own arrives => by
      obtain ⟨offered, now⟩ := List.mem_filter.1 arrives
      refine ⟨offered, fun other also fresh => ?_⟩
      obtain ⟨b, coming, same, le⟩ := passes.covers open_ inside other also fresh
      exact Rat.le_trans (truth.clock.time_le (of_decide_eq_true now).1 (of_decide_eq_true now).2)
        (Rat.le_trans (first b coming) (truth.clock.time_le same le))
  refine ⟨a, next, passes.turn.after mem first _, fun open_ inside => leads open_ (List.mem_filter.1 inside).1,
    fun open_ inside offer offered fresh => ?_, fun i => Rat.le_trans ?_ (passes.pays i)⟩
  · suffices ∃ b ∈ stage.coming.erase a ++ [(a.1, a.2 + 1)], b.1 = offer.1.1 ∧ b.2 ≤ offer.1.2 from this.imp fun b ⟨coming, reaches⟩ =>
      ⟨List.mem_filter.2 ⟨coming, List.any_eq_true.2 ⟨open_, inside, List.any_eq_true.2 ⟨offer, offered, decide_eq_true ⟨fresh, reaches⟩⟩⟩⟩, reaches⟩
    obtain ⟨before, listed, rfl⟩ := List.mem_map.1 (List.mem_filter.1 inside).1
    rw [Sweep.listing, List.mem_eraseDups, List.mem_append, not_or] at fresh
    obtain ⟨b, coming, same, le⟩ := passes.covers before listed offer offered fresh.2
    by_cases own : b = a
    · subst own
      exact ⟨_, List.mem_append_right _ (.head _), same, Nat.lt_of_not_le fun now =>
        fresh.1 (List.mem_map_of_mem (List.mem_filter.2 ⟨offered, decide_eq_true ⟨same.symm, now⟩⟩))⟩
    · exact ⟨b, List.mem_append_left _ ((List.mem_erase_of_ne own).2 coming), same, le⟩
  · rw [show (∑ open_ ∈ stage.left, truth.pays open_.1 i) = ∑ open_ ∈ stage.left.map (sweep.listing a),
      truth.pays open_.1 i from (sum_map (sweep.listing a) (truth.pays ·.1 i)).symm]
    simp only [Sweep.move, Vector.getElem_ofFn]
    rw [Rat.natCast_add, Rat.add_assoc, Rat.add_le_add_left, sum_map, cast_sum, sum_filter, sum_filter, ← sum_add]
    refine sum_le_sum fun open_ inside => ?_
    by_cases full : sweep.size ≤ open_.2.length <;> simp [full, Rat.add_zero, Rat.zero_add]
    exact truth.full _ _ ⟨leads open_ inside, .inl full⟩ i

variable [DecidableEq ι] [Hashable ι] (sweep)

/-- Each stage keeps its lightest loads, and only those that are short of every need. -/
def Sweep.thinned (entries : List (Stage ι × Loads q)) : List (Stage ι × Loads q) :=
  (group (·.1) (entries.filter fun entry => ∀ i : Fin q, entry.2[i.val] < sweep.need[i.val])).flatMap fun same =>
    same.head?.toList.flatMap fun first => (lightest (same.map (·.2))).map (first.1, ·)

/-- The loads that can remain short of the needs. Stages with the most left go first, so that few come up twice. -/
def Sweep.run : (fuel : Nat) → (entries : List (Stage ι × Loads q)) → Option (List (Loads q))
  | 0, _ => none
  | fuel + 1, entries =>
    if entries.all (·.1.coming = []) then some (lightest (entries.map (·.2)))
    else
      let most := ((entries.filter (·.1.coming ≠ [])).map (·.1.left.length)).max?.getD 0
      let later := entries.flatMap fun entry =>
        if entry.1.coming ≠ [] ∧ most ≤ entry.1.left.length then (nextOf sweep.ordered entry.1.coming).map (sweep.move entry) else [entry]
      if later.length ≤ 1000000 then run fuel (sweep.thinned later) else none

variable {sweep}

theorem Sweep.run_sound (short : ∀ i : Fin q, truth.total i < (sweep.need[i.val] : Nat)) {fuel : Nat} {entries : List (Stage ι × Loads q)}
    {ends : List (Loads q)} {entry : Stage ι × Loads q} (runs : sweep.run fuel (sweep.thinned entries) = some ends) (mem : entry ∈ entries)
    (passes : truth.Passes entry.1 entry.2) :
    ∃ loads ∈ ends, ∀ i : Fin q, (loads[i.val] : Nat) ≤ truth.total i := by
  have thins {entries : List (Stage ι × Loads q)} {entry} (mem : entry ∈ entries) (passes : truth.Passes entry.1 entry.2) :
      ∃ entry ∈ sweep.thinned entries, truth.Passes entry.1 entry.2 := by
    have mem : entry ∈ entries.filter fun entry => ∀ i : Fin q, entry.2[i.val] < sweep.need[i.val] := List.mem_filter.2 ⟨mem, decide_eq_true fun i =>
      Nat.lt_of_not_le fun reached => Rat.not_le.2 (short i) (Rat.le_trans (Rat.natCast_le_natCast.2 reached) (passes.within i))⟩
    rw [Sweep.thinned]
    generalize entries.filter _ = entries at mem
    obtain ⟨keys, _, listed, eq⟩ := group_eq (·.1) entries
    have own : entry ∈ entries.filter (·.1 = entry.1) := List.mem_filter.2 ⟨mem, decide_eq_true rfl⟩
    obtain ⟨kept, inside, below⟩ := exists_lightest (List.mem_map_of_mem (f := (·.2)) own)
    refine ⟨(entry.1, kept), List.mem_flatMap.2 ⟨_, eq ▸ List.mem_map_of_mem ((listed _).2 ⟨entry, mem, rfl⟩), ?_⟩,
      passes.turn, passes.leads, passes.covers, fun i => Rat.le_trans (Rat.add_le_add_right.2 (Rat.natCast_le_natCast.2 (below i))) (passes.pays i)⟩
    rw [List.head?_eq_some_head (List.ne_nil_of_mem own)]
    exact List.mem_flatMap.2 ⟨_, .head _, List.mem_map.2 ⟨kept, inside,
      congrArg (·, kept) (of_decide_eq_true (List.mem_filter.1 (List.head_mem (List.ne_nil_of_mem own))).2)⟩⟩
  replace passes := thins mem passes
  clear mem
  generalize sweep.thinned entries = entries at runs passes
  induction fuel generalizing entries with
  | zero => cases runs
  | succ fuel ih =>
    obtain ⟨entry, mem, passes⟩ := passes
    simp only [Sweep.run] at runs
    split at runs
    · obtain ⟨kept, inside, below⟩ := exists_lightest (List.mem_map_of_mem (f := (·.2)) mem)
      exact ⟨kept, Option.some.inj runs ▸ inside, fun i => Rat.le_trans (Rat.natCast_le_natCast.2 (below i)) (passes.within i)⟩
    generalize Option.getD (List.max? _) 0 = most at runs
    refine ih _ (Option.ite_none_right_eq_some.1 runs).2 ?_
    by_cases moves : entry.1.coming ≠ [] ∧ most ≤ entry.1.left.length
    · obtain ⟨a, next, after⟩ := passes.moves moves.1
      exact thins (List.mem_flatMap.2 ⟨entry, mem, by rw [if_pos moves]; exact List.mem_map_of_mem next⟩) after
    · exact thins (List.mem_flatMap.2 ⟨entry, mem, by rw [if_neg moves]; exact .head _⟩) passes

def Sweep.first (sweep : Sweep ι q) (decisions : List ι) : Stage ι :=
  ⟨decisions.map (·, []), (distinct (decisions.flatMap fun decision => (sweep.offers decision).map (·.1.1))).map (·, 0)⟩

omit [DecidableEq ι] [Hashable ι] in
theorem Sweep.Truth.starts {decisions : List ι} (pays : ∀ i : Fin q,
    (loads[i.val] : Nat) + (∑ decision ∈ decisions, truth.pays decision i) ≤ truth.total i) :
    truth.Passes (sweep.first decisions) loads where
  turn := ⟨List.pairwise_map.2 (List.pairwise_of_forall fun _ _ => nofun), List.forall_mem_map.2 fun _ _ => nofun⟩
  leads := List.forall_mem_map.2 fun _ _ => ⟨.nil, nofun⟩
  covers := List.forall_mem_map.2 fun decision mem _ offered _ =>
    ⟨_, List.mem_map_of_mem (mem_distinct.2 (List.mem_flatMap.2 ⟨decision, mem, List.mem_map_of_mem (f := (·.1.1)) offered⟩)), rfl, Nat.zero_le _⟩
  pays i := by simpa only [Sweep.first, sum_map] using pays i

end Oigsat
