//! The built-in operations that no handler takes.

use vera_types::BuiltinOperation;

use super::MachineError;
use crate::builtins::{Args, byte_array};
use crate::value::prelude::{option, result, success_value};
use crate::{Cells, HttpRequest, Limits, OpError, Record, Reply, Stop, Unsupported, Value, World};

pub(super) fn perform(
    operation: BuiltinOperation,
    args: Args<'_>,
    world: &mut dyn World,
    limits: Limits,
) -> Result<Value, MachineError> {
    use BuiltinOperation::*;
    Ok(match operation {
        ExnThrow => return Err(Stop::Thrown(args.value(0)?.clone()).into()),
        StateGet | StatePut => return Err(Stop::Unsupported(Unsupported::EmptyCell).into()),
        IoExit => return Err(Stop::Exited(args.int(0)?).into()),
        IoPrint => {
            world.print(args.text(0)?);
            Value::Unit
        }
        IoStderr => {
            world.print_error(args.text(0)?);
            Value::Unit
        }
        IoSleep => {
            world.sleep(args.int(0)?.unsigned_abs());
            Value::Unit
        }
        IoTime => Value::Int(world.time().try_into().unwrap_or(i64::MAX)),
        IoArgs => Value::array(world.args().into_iter().map(Value::string)),
        IoGetEnv => option(world.variable(&args.str(0)?).map(Value::string)),
        IoReadLine => Value::string(world.read_line()),
        IoReadChar => result(world.read_char().map(Value::string).ok_or("EOF")),
        IoReadFile | IoReadBytes => {
            let path = args.str(0)?;
            let size = if operation == IoReadFile { 1 } else { size_of::<Value>() };
            let read = world.read_file(&path, (limits.memory_bytes / size).saturating_add(1));
            args.meter.reserve(read.as_ref().map_or(0, Vec::len), size)?;
            let value = read.map_err(|error| error.to_string()).and_then(|bytes| match operation {
                IoReadFile => {
                    String::from_utf8(bytes).map(Value::string).map_err(|it| it.to_string())
                }
                _ => Ok(byte_array(&bytes)),
            });
            result(value.map_err(|cause| format!("cannot read {path}: {cause}")))
        }
        IoWriteFile | IoWriteBytes => {
            let path = args.str(0)?;
            let bytes =
                if operation == IoWriteFile { args.text(1)?.to_vec() } else { args.bytes(1)? };
            let written = world.write_file(&path, &bytes).map(|()| Value::Unit);
            result(written.map_err(|cause| format!("cannot write {path}: {cause}")))
        }
        RandomBool => Value::Bool(generator(world).bool()),
        RandomFloat => Value::Float(generator(world).f64()),
        // An empty range gives its lower bound, since nothing obliges a caller to avoid one.
        RandomInt => {
            let low = args.int(0)?;
            Value::Int(generator(world).i64(low..=args.int(1)?.max(low)))
        }
        HttpGet | HttpPost => text_result(request(operation, args, world, false)?()),
        InferenceComplete => text_result(provided(operation, world.complete(&args.str(0)?))?),
        DbExecute => {
            let changed = world.execute(&args.str(0)?, parameters(args)?);
            result(provided(operation, changed)?.map(Value::Int))
        }
        DbQuery => {
            let rows = provided(operation, world.query(&args.str(0)?, parameters(args)?))?;
            let row = |cells: Cells| {
                Value::array(cells.into_iter().map(|it| option(it.map(Value::string))))
            };
            result(rows.map(|rows| Value::array(rows.into_iter().map(row))))
        }
    })
}

/// Starts an operation of `Http`, and gives its future.
pub(super) fn start_request(
    operation: BuiltinOperation,
    args: Args<'_>,
    world: &mut dyn World,
) -> Result<Value, MachineError> {
    let reply = request(operation, args, world, true)?;
    Ok(Value::Data(Record::future(Box::new(|| text_result(reply())))))
}

fn request(
    operation: BuiltinOperation,
    args: Args<'_>,
    world: &mut dyn World,
    in_background: bool,
) -> Result<Reply, MachineError> {
    let body =
        if operation == BuiltinOperation::HttpPost { Some(args.text(1)?.to_vec()) } else { None };
    let request = HttpRequest { url: args.str(0)?.into_owned(), body };
    provided(operation, world.http(request, in_background))
}

fn provided<T>(operation: BuiltinOperation, answer: Option<T>) -> Result<T, MachineError> {
    answer.ok_or_else(|| Stop::Unsupported(Unsupported::Operation(operation)).into())
}

fn text_result(text: Result<String, String>) -> Value {
    result(text.map(Value::string))
}

/// Those of an SQL statement.
fn parameters(args: Args<'_>) -> Result<Cells, OpError> {
    let cell = |cell: Value| {
        let held = success_value(cell.as_record()?)?;
        Some(String::from_utf8_lossy(held.as_bytes()?).into_owned())
    };
    Ok(args.array(1)?.iter().map(cell).collect())
}

fn generator(world: &mut dyn World) -> fastrand::Rng {
    fastrand::Rng::with_seed(world.random_bits())
}
