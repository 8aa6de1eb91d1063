import Oigsat.Lrat
import Oigsat.Wording
open Oigsat

def usage := "usage: oigsat-check CERTIFICATE
       oigsat-check --lrat FORMULA.cnf PROOF.lrat

Exit status: 0 valid, 1 invalid, 2 unreadable or too large, 3 not decided, because a rule has no proof here."

/-- It does not wait for the tasks that an invalid certificate leaves running. -/
def finish (status : UInt8) (lines : List String) : IO Unit := do
  let stream ← if status = 2 then IO.getStderr else IO.getStdout
  stream.putStrLn ("\n".intercalate lines)
  stream.flush
  IO.Process.forceExit status

def undecided (rules : List String) := s!"not decided: this checker has no proof for {" and ".intercalate rules}"

def conclude {α : Type} (attempt : Attempt α) (tell : α → IO Unit) : IO Unit :=
  match attempt with
  | .ok result => tell result
  | .error (.invalid why) => finish 1 [s!"invalid: {why}"]
  | .error (.refused why) => finish 2 [s!"error: {why}"]
  | .error (.unproved rule) => finish 3 [undecided [rule]]

def checkCertificate (content : ByteArray) : IO Unit :=
  conclude (Read.certificate content) fun certificate =>
    conclude (check certificate) fun report =>
      let sentences := (certificate.hypotheses.words :: report.proved.map (·.words certificate.hypotheses)).map ("  " ++ ·)
      if report.unproved.isEmpty then finish 0 ("verified:" :: sentences)
      else finish 3 (undecided report.unproved.eraseDups :: if report.proved.isEmpty then [] else "verified without it:" :: sentences)

def checkRefutation (formula proof : ByteArray) : IO Unit :=
  conclude (readCnf formula) fun cnf => conclude (checkLrat cnf proof) fun _ =>
    finish 0 ["verified:", s!"  the formula of {cnf.clauses.size} clauses has no solution"]

def main (arguments : List String) : IO Unit := do
  try
    match arguments with
    | ["--help"] | ["-h"] => finish 0 [usage]
    | ["--lrat", formula, proof] => checkRefutation (← IO.FS.readBinFile formula) (← IO.FS.readBinFile proof)
    | [path] => if path.startsWith "--" then finish 2 [usage] else checkCertificate (← IO.FS.readBinFile path)
    | _ => finish 2 [usage]
  catch
    | .noFileOrDirectory path .. => finish 2 [s!"error: there is no file {path}"]
    | error => finish 2 [s!"error: {(toString error).replace "\n " ","}"]
