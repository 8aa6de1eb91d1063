import Oigsat.Context
/-! A lower bound from a weighted mean. A learner that does not randomize pays whole steps, so it is rounded up. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s)

/-- A number below which nothing is `enough`. -/
abbrev Floor (enough : Rat → Prop) := { value : Rat // ∀ α, enough α → value ≤ α }

def Floor.of {enough stronger : Rat → Prop} (floor : Floor enough) (implies : ∀ α, stronger α → 0 ≤ α ∧ enough α) : Floor stronger :=
  if floor.val < 0 then ⟨0, fun α holds => (implies α holds).1⟩ else ⟨floor.val, fun α holds => floor.2 α (implies α holds).2⟩

theorem Context.whole_steps {paid credit α : Rat} (pays : Multiple c.step paid) (credits : Multiple c.step credit)
    (bound : paid ≤ α + credit) : paid ≤ c.step * (α / c.step).floor + credit := by
  obtain ⟨⟨a, rfl⟩, b, rfl⟩ := And.intro pays credits
  have : (a - b : Int) ≤ (α / c.step).floor := Rat.le_floor_iff.2 (le_div_of_mul_le c.positive (by
    rw [Rat.intCast_sub, Rat.intCast_natCast, Rat.intCast_natCast, Rat.mul_comm, Rat.sub_eq_add_neg, Rat.mul_add, Rat.mul_neg]
    clear pays credits
    generalize c.step * a = x, c.step * b = y at bound
    grind only))
  rw [← Rat.mul_add]
  exact Rat.mul_le_mul_of_nonneg_left (by exact_mod_cast (by omega)) (Rat.le_of_lt c.positive)

/-- What is `paid` and the `credit` count in steps. -/
def Context.byMean {enough : Rat → Prop} (floors : ∀ α, enough α → s.style ≠ .randomized → enough (c.step * (α / c.step).floor))
    (paid credit total : Nat) (positive : 0 < total) (bound : ∀ α, enough α → c.step * paid ≤ total * α + c.step * credit) : Floor enough :=
  let mean : Rat := (paid - credit) / total
  have below (α : Rat) (keeps : enough α) : c.step * mean ≤ α := by
    rw [show c.step * mean = (c.step * paid - c.step * credit) / total by simp only [mean]; grind only]
    refine div_le_of_le_mul (Rat.natCast_pos.2 positive) ?_
    have := bound α keeps
    rw [Rat.mul_comm α]
    generalize c.step * paid = x, c.step * credit = y, total * α = z at this
    grind only
  if sure : s.style = .randomized then ⟨_, below⟩
  else ⟨c.step * mean.ceil, fun α keeps => by
    have : mean.ceil ≤ (α / c.step).floor :=
      Rat.ceil_le_iff.2 (Rat.le_of_mul_le_mul_left (below _ (floors α keeps sure)) c.positive)
    have := Rat.mul_le_mul_of_nonneg_left (Rat.le_trans (Rat.intCast_le_intCast.2 this) (Rat.floor_le _))
      (Rat.le_of_lt c.positive)
    rwa [Rat.mul_comm _ (α / _), Rat.div_mul_cancel (Rat.ne_of_gt c.positive)] at this⟩

end Oigsat
