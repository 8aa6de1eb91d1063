import Oigsat.Basic.Lists
/-! Labels, possible truths and credits. -/
namespace Oigsat

/-- What the checker requires of a class and a setting. -/
structure Sane (H : Class) (s : Setting) : Prop where
  rows : H.rows ≠ []
  label_lt : ∀ h x, H.label h x < H.labels.length
  someLabel : labels H s ≠ []
  listSize : 0 < s.listSize
  cost_nonneg : ∀ p y, 0 ≤ cost s p y
  cost_self : ∀ y ∈ labels H s, cost s y y = 0
  loss : s.loss.isSome → s.style ≠ .ordered ∧ s.undefined = none

/-- The labels of row `h` on a sample. -/
def Class.says (H : Class) (S : List Nat) (h : Nat) : List Nat := S.map (H.label h)

def pays (s : Setting) (said truth : List Nat) : Rat := ∑ pair ∈ said.zip truth, cost s pair.1 pair.2

variable {H : Class} {s : Setting} {S v : List Nat}

theorem mem_labels {y : Nat} : y ∈ labels H s ↔ y < H.labels.length ∧ some y ≠ s.undefined := by
  simp [labels]

theorem nodup_labels : (labels H s).Nodup := nodup_filter _ List.nodup_range

theorem fits_eq : fits H S = (List.range H.rows.length).map (H.says S) := by
  rw [fits, ← map_getD_range H.rows [], List.map_map, map_getD_range]
  rfl

theorem mem_fits : v ∈ fits H S ↔ ∃ h < H.rows.length, H.says S h = v := by simp [fits_eq]

theorem says_eq_iff {h g : Nat} : H.says S h = H.says S g ↔ ∀ x ∈ S, H.label h x = H.label g x := by
  simp [Class.says]

@[simp] theorem length_says {h : Nat} : (H.says S h).length = S.length := by simp [Class.says]

theorem getD_says {h i : Nat} (inside : i < S.length) :
    (H.says S h).getD i 0 = H.label h (S.getD i 0) := getD_map _ inside ..

theorem Possible.label_mem (possible : Possible H s S v) {i : Nat} (inside : i < S.length) :
    v.getD i 0 ∈ labels H s :=
  possible.2.1 _ (getD_mem (possible.1 ▸ inside) 0)

theorem Possible.row (possible : Possible H s S v) (realizable : s.agnostic = false) :
    ∃ h < H.rows.length, H.says S h = v :=
  mem_fits.1 (by simpa [realizable] using possible.2.2)

theorem exists_truths (H : Class) (s : Setting) (S : List Nat) :
    ∃ V : List (List Nat), V.Nodup ∧ ∀ v, v ∈ V ↔ Possible H s S v :=
  ⟨((words (labels H s) S.length).filter (Possible H s S ·)).eraseDups, nodup_eraseDups _,
    fun v => by simp only [List.mem_eraseDups, List.mem_filter, mem_words]; grind⟩

theorem pays_eq {said : List Nat} (length : said.length = v.length) :
    pays s said v = ∑ i ∈ List.range v.length, cost s (said.getD i 0) (v.getD i 0) := by
  rw [pays, ← map_getD_range (said.zip v) (0, 0), sum_map, List.length_zip, length, Nat.min_self]
  exact sum_congr (by grind)

theorem credit_realizable (realizable : s.agnostic = false) : credit H s S v = 0 := by
  simp [credit, realizable]

theorem credit_spec (sane : Sane H s) (agnostic : s.agnostic) (S v : List Nat) :
    (∃ h < H.rows.length, credit H s S v = pays s (H.says S h) v) ∧
      ∀ h < H.rows.length, credit H s S v ≤ pays s (H.says S h) v := by
  have := min?_spec ((fits H S).map (pays s · v)) (by simpa [fits] using sane.rows)
  have eq : credit H s S v = ((fits H S).map (pays s · v)).min?.getD 0 := by simp [credit, agnostic, pays]
  rw [← eq] at this
  simp only [List.mem_map, mem_fits] at this
  grind

theorem credit_nonneg (sane : Sane H s) : 0 ≤ credit H s S v := by
  cases agnostic : s.agnostic
  · simp [credit_realizable agnostic]
  · obtain ⟨h, _, eq⟩ := (credit_spec sane agnostic S v).1
    exact eq ▸ sum_nonneg fun _ _ => sane.cost_nonneg ..

theorem credit_le_credit (sane : Sane H s) {T w : List Nat}
    (each : s.agnostic → ∀ h < H.rows.length, ∃ g < H.rows.length,
      pays s (H.says T g) w ≤ pays s (H.says S h) v) :
    credit H s T w ≤ credit H s S v := by
  cases agnostic : s.agnostic
  · simp [credit_realizable agnostic]
  · obtain ⟨h, inside, eq⟩ := (credit_spec sane agnostic S v).1
    obtain ⟨g, inside, less⟩ := each agnostic h inside
    exact eq ▸ Rat.le_trans ((credit_spec sane agnostic T w).2 g inside) less

/-- A whole number of steps. -/
def Multiple (step value : Rat) : Prop := ∃ n : Nat, value = step * n

theorem Multiple.sum {ι : Type} {step : Rat} {l : List ι} {f : ι → Rat}
    (each : ∀ x ∈ l, Multiple step (f x)) : Multiple step (sumOver l f) := by
  induction l with
  | nil => exact ⟨0, by simp⟩
  | cons x l ih =>
    obtain ⟨a, ha⟩ := each x (by simp)
    obtain ⟨b, hb⟩ := ih (by grind)
    exact ⟨a + b, by simp [ha, hb, Rat.mul_add]⟩

theorem credit_multiple (sane : Sane H s) {step : Rat} (costs : ∀ p y, Multiple step (cost s p y))
    (S v : List Nat) : Multiple step (credit H s S v) := by
  cases agnostic : s.agnostic
  · exact ⟨0, by simp [credit_realizable agnostic]⟩
  · obtain ⟨h, _, eq⟩ := (credit_spec sane agnostic S v).1
    exact eq ▸ Multiple.sum fun _ _ => costs ..

theorem cost_whole (plain : s.loss = none) (p y : Nat) : Multiple 1 (cost s p y) :=
  ⟨if p = y then 0 else 1, by simp only [cost, plain]; split <;> simp⟩

theorem Keeps.mono {α β : Rat} (keeps : Keeps H s S α) (le : α ≤ β) : Keeps H s S β := by
  obtain ⟨learner, guess, style, bound⟩ := keeps
  exact ⟨learner, guess, style, fun v possible => by have := bound v possible; grind⟩

end Oigsat
