//! `--strict`, `--deny` and `--allow`. Their order matters, which a derived parser would lose.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use vera_ide::{Concern, Policy};

const STRICT: &str = "strict";
const DENY: &str = "deny";
const ALLOW: &str = "allow";

pub(crate) struct PolicyArgs(pub(crate) Policy);

impl Args for PolicyArgs {
    fn augment_args(command: Command) -> Command {
        let strict = Arg::new(STRICT).long(STRICT).action(ArgAction::SetTrue);
        command.args([
            strict.help("Fail on any check that is left to run time"),
            concerns(DENY)
                .help("Fail on unproved checks of these kinds, on timeouts or on `assume`"),
            concerns(ALLOW)
                .help("Exempt these from --strict and from an earlier --deny")
                .hide_possible_values(true),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn concerns(flag: &'static str) -> Arg {
    let names = PossibleValuesParser::new(Concern::all().map(Concern::as_str));
    Arg::new(flag)
        .long(flag)
        .value_name("KINDS")
        .value_delimiter(',')
        .action(ArgAction::Append)
        .value_parser(names.try_map(|name| name.parse::<Concern>()))
}

impl FromArgMatches for PolicyArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut rules = Vec::new();
        for flag in [DENY, ALLOW] {
            let positions = matches.indices_of(flag).into_iter().flatten();
            let concerns = matches.get_many::<Concern>(flag).into_iter().flatten();
            rules.extend(positions.zip(concerns).map(|(at, &concern)| (at, flag, concern)));
        }
        rules.sort_by_key(|&(position, ..)| position);

        let mut policy =
            if matches.get_flag(STRICT) { Policy::strict() } else { Policy::default() };
        for (_, flag, concern) in rules {
            policy = if flag == DENY { policy.deny(concern) } else { policy.allow(concern) };
        }
        Ok(Self(policy))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
