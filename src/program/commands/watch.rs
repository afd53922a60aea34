//! `rts watch`.

use crate::program::failure::{Done, Failure};
use crate::program::movie::Movie;
use crate::program::options::PictureOptions;
use crate::program::watch::{self, Bell, Board, Event, Job, terminal};
use crate::program::{session, signals};
use rts::disk::{Output, reason};
use rts::language::diag::Code;
use rts::stderr::say;
use rts::sync::lock;
use std::io::IsTerminal;
use std::sync::{Arc, Mutex};

#[derive(clap::Args)]
pub struct Arguments {
    /// Serve a preview page with sliders and an orbiting camera, on this machine only
    #[arg(long)]
    serve: bool,
    /// The page's port; 0 takes any that is free [default: 7878, or the next that is free]
    #[arg(long, requires = "serve")]
    port: Option<u16>,
    /// Do not show the picture in the terminal
    #[arg(long)]
    no_preview: bool,
    /// Look at the files again and again, for mounts that send no events
    #[arg(long)]
    poll: bool,
    #[command(flatten)]
    picture: PictureOptions,
}

pub fn run(arguments: &Arguments) -> Done {
    let options = &arguments.picture;
    if options.output.as_deref().is_some_and(Movie::is_implied_by) {
        let help = "name one picture, as in `-o frame.png`, and pick it with `--frame`; `rts render` writes films";
        return Err(Failure::new(Code::Usage, "`rts watch` writes one frame, not a film", help));
    }
    let destination = options.destination()?;
    destination.output.approve(&Default::default())?;
    session::start_threads(options.threads)?;
    let has_screen =
        terminal::can_draw() && std::io::stderr().is_terminal() && !matches!(destination.output, Output::Stdout);
    let draws = has_screen && !arguments.no_preview && !options.quiet;
    let board = Arc::new(Board::new(!draws, options.quiet));
    let told = board.clone();
    options.device.start(move |line| told.print(&line))?;
    let (bell, events) = Bell::new();
    let quit = bell.clone();
    signals::interruption(move || quit.ring(Event::Quit));

    let mut heading = String::new();
    if arguments.serve {
        let address = watch::serve(arguments.port, options.clone(), board.clone(), bell.clone());
        let refuse = |error| {
            Failure::new(Code::Usage, format!("the page cannot be served: {}", reason(&error)), "give another `--port`")
        };
        heading = format!("preview at {}", address.map_err(refuse)?);
        say(&heading);
    }
    let drawing = Arc::new(Mutex::new(()));
    if draws {
        let board = board.clone();
        let drawing = drawing.clone();
        std::thread::spawn(move || terminal::follow(&board, &heading, &drawing));
    }
    let is_viewed = draws || arguments.serve;
    let job = Job {
        scene: options.scene.clone(),
        options: options.options(),
        destination,
        passes: options.passes(),
        poll: arguments.poll,
        stats: options.stats,
        is_viewed,
        has_page: arguments.serve,
    };
    watch::run(&job, &board, &bell, &events);
    // No picture is left half drawn, and no other begun.
    std::mem::forget(lock(&drawing));
    Ok(())
}
