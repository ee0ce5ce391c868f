//! Writing a trace in Chrome's trace event format.

use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use tachio_scheduler::{Placement, Yield};
use tachio_task::TaskMeta;

use super::{Activity, Trace, TraceEvent};

impl Trace {
    /// Writes Chrome trace JSON, which Perfetto opens, with a track for each worker and one for all
    /// other threads. The process's name and `otherData` give the number of dropped events.
    ///
    /// [`Trace`] has an example.
    ///
    /// # Errors
    ///
    /// The first error of `out`.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let dropped = self.dropped;
        write!(
            out,
            r#"{{"otherData":{{"dropped_events":{dropped}}},"traceEvents":["#
        )?;
        write_label(
            &mut out,
            "process_name",
            0,
            &format!("tachio ({dropped} events dropped)"),
        )?;
        for worker in (0..self.worker_count).map(Some).chain([None]) {
            let name = worker.map_or("other threads".into(), |index| format!("worker {index}"));
            writeln!(out, ",")?;
            write_label(&mut out, "thread_name", self.get_track_id(worker), &name)?;
        }
        for event in &self.events {
            writeln!(out, ",")?;
            self.write_event(&mut out, event)?;
        }
        writeln!(out, "]}}")?;
        out.flush()
    }

    fn get_track_id(&self, worker: Option<usize>) -> usize {
        // Viewers treat thread 0, and the thread that has the process's id, as special.
        2 + worker.unwrap_or(self.worker_count)
    }

    fn write_event(&self, out: &mut impl Write, event: &TraceEvent) -> io::Result<()> {
        let (category, name, args) = describe_activity(&event.activity);
        let (name, track_id) = (JsonString(&name), self.get_track_id(event.worker));
        let to_micros = |time: Duration| time.as_nanos() as f64 / 1e3;
        write!(
            out,
            r#"{{"cat":"{category}","name":{name},"args":{{{args}}},"#
        )?;
        write!(
            out,
            r#""pid":1,"tid":{track_id},"ts":{},"#,
            to_micros(event.at)
        )?;
        match category {
            "poll" | "park" => write!(out, r#""ph":"X","dur":{}}}"#, to_micros(event.duration)),
            _ => write!(out, r#""ph":"i"}}"#),
        }
    }
}

/// Returns an event's category, its name, and the members of its `args` object.
fn describe_activity(activity: &Activity) -> (&'static str, String, String) {
    let format_move = |victim, tasks| format!(r#""from":{victim},"tasks":{tasks}"#);
    match activity {
        Activity::Polled(task, yielded) => {
            let yield_member = match yielded {
                Some(Yield::Voluntary) => r#","yield":"voluntary""#,
                Some(Yield::Forced) => r#","yield":"forced""#,
                None => "",
            };
            let name = task
                .name()
                .map_or_else(|| task.spawned_at().to_string(), String::from);
            ("poll", name, format_task(task) + yield_member)
        }
        Activity::PolledMain => ("poll", "block_on".into(), String::new()),
        Activity::Parked => ("park", "parked".into(), String::new()),
        Activity::Spawned(task) => ("spawn", "spawn".into(), format_task(task)),
        Activity::Queued(task, placement) => {
            let name = match placement {
                Placement::Lifo => "to LIFO slot",
                Placement::Local => "to local queue",
                Placement::Global => "to global queue",
            };
            ("queue", name.into(), format_task(task))
        }
        Activity::Stole { victim, tasks } => ("move", "steal".into(), format_move(victim, tasks)),
        Activity::Rescued { victim, tasks } => {
            ("move", "rescue".into(), format_move(victim, tasks))
        }
        Activity::Overflowed(tasks) => ("move", "overflow".into(), format!(r#""tasks":{tasks}"#)),
    }
}

/// Writes an entry that names the process or a track.
fn write_label(out: &mut impl Write, kind: &str, track_id: usize, name: &str) -> io::Result<()> {
    let name = JsonString(name);
    write!(
        out,
        r#"{{"ph":"M","name":"{kind}","pid":1,"tid":{track_id},"args":{{"name":{name}}}}}"#
    )
}

fn format_task(task: &TaskMeta) -> String {
    format!(
        r#""task":"{}","name":{},"spawned_at":{}"#,
        task.id(),
        task.name()
            .map_or("null".into(), |name| JsonString(name).to_string()),
        JsonString(&task.spawned_at().to_string()),
    )
}

/// Prints text as a JSON string. Every runtime can write a trace, so a JSON library would be in every
/// build for this one function.
struct JsonString<'a>(&'a str);

impl fmt::Display for JsonString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|character| match character {
            '"' | '\\' | ..' ' => write!(f, "\\u{:04x}", u32::from(character)),
            _ => f.write_char(character),
        })?;
        f.write_char('"')
    }
}
