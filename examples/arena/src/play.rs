//! `arena play`: a window on a predicting client. Nothing here changes the game except through
//! [`Controls`](crate::game::Controls).

mod debugger;
mod feed;
mod hud;
mod icons;
mod input;
mod paint;
mod session;
mod sparks;
mod stage;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::time::Instant;

use macroquad::prelude::*;

use crate::game::{Meteor, failure, own_hero};
use crate::tuning::Tuning;
use crate::{Outcome, cli};
use debugger::Debugger;
use hud::Hud;
use input::Input;
use session::Session;
use sparks::Sparks;
use stage::Stage;

const NO_DISPLAY: &str = "`arena play` needs a display. `arena` and `arena sim` run without one";

pub(crate) fn run(options: &cli::Play) -> Outcome {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
        return Err(format!("DISPLAY is not set, and {NO_DISPLAY}").into());
    }
    let (tuning, schema) = Tuning::open(options.files.data.as_deref())?;
    let (session, link) = (Session::open(options, schema)?, options.link);
    let settings = Conf {
        window_title: "gas arena".into(),
        window_width: paint::CANVAS.x as i32,
        window_height: paint::CANVAS.y as i32,
        sample_count: 4,
        ..Conf::default()
    };

    // macroquad tells of a window that will not open only by panicking.
    let hook = Rc::new(RefCell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| {}));
    let outcome = Rc::new(RefCell::new(Ok(())));
    let game = {
        let (hook, outcome) = (hook.clone(), outcome.clone());
        async move {
            hook.take().into_iter().for_each(panic::set_hook);
            _ = outcome.replace(frames(session, tuning, link).await);
        }
    };
    let window = panic::catch_unwind(AssertUnwindSafe(|| {
        macroquad::Window::from_config(settings, game)
    }));
    if let Some(hook) = hook.take() {
        panic::set_hook(hook);
        return Err(format!("no window could be opened, and {NO_DISPLAY}").into());
    }
    window.unwrap_or_else(|payload| panic::resume_unwind(payload));
    outcome.replace(Ok(()))
}

async fn frames(mut session: Session, mut tuning: Tuning, mut link: cli::Link) -> Outcome {
    let (mut input, mut stage, mut sparks) =
        (Input::default(), Stage::default(), Sparks::default());
    let (mut hud, mut debugger) = (Hud::default(), Debugger::default());
    let mut feed = feed::Feed::default();
    let start = Instant::now();
    prevent_quit();
    show_mouse(false);
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        tuning.follow(|schema| session.reload(schema));
        let camera = paint::camera();
        let pointer = camera.screen_to_world(mouse_position().into());
        let aim = paint::to_field(pointer);
        let world = session.client().world();
        let hero = own_hero(world).and_then(|hero| world.actor(hero).ok());
        input.read(aim, hero.and_then(Meteor::targeting).is_some());
        if input::adjust(&mut link) {
            session.set_link(link);
        }
        debugger.open ^= is_key_pressed(KeyCode::Tab);

        session.advance(start.elapsed(), &mut input)?;
        while let Some(event) = session.client_mut().world_mut().next_event() {
            failure(&event)?;
            let world = session.client().world();
            stage.hear(&event);
            sparks.hear(&stage, &event);
            hud.hear(world, &event);
            feed.hear(world, &event);
            debugger.hear(world, &event);
        }

        let (client, world) = (session.client(), session.client().world());
        stage.follow(world);
        let hero = own_hero(world).and_then(|hero| world.actor(hero).ok());
        set_camera(&camera);
        clear_background(paint::NIGHT);
        stage::draw_floor();
        sparks.draw_marks();
        stage.draw(world, aim);
        sparks.draw();
        hud.draw(client, hero, link);
        feed.draw();
        debugger.draw(
            stage
                .under(aim)
                .and_then(|actor| world.actor(actor).ok())
                .or(hero),
            client,
        );
        hud::draw_tooltip(session.client_mut().world_mut(), pointer);
        next_frame().await;
    }
    Ok(())
}
