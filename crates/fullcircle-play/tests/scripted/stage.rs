//! The real game in a real window, stepped frame by frame from another thread.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::ecs::query::QueryFilter;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use clap::Parser;
use fullcircle::sim::{Body, EntityId};
use fullcircle_bevy::{Drawn, GameClient, GameServer, Own};
use fullcircle_play::{Args, Pace, game};

pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// It is given the world at the end of a frame. With none, the next frame may start.
type Job = Option<Box<dyn FnOnce(&mut World) + Send>>;

pub struct Stage(Sender<Job>);

pub fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Does not return. The process succeeds if the script does.
pub fn play(flags: &[&str], script: impl FnOnce(&Stage) + Send + 'static) -> ! {
    let mut app = game(Args::parse_from(["play"].iter().chain(flags)), Pace::Stepped(FRAME)).unwrap();
    use_one_thread(app.world_mut());
    use_one_thread(app.sub_app_mut(RenderApp).world_mut());
    let (sender, receiver) = mpsc::channel::<Job>();
    app.insert_non_send(receiver).add_systems(Last, |world: &mut World| {
        while let Some(job) = world.non_send::<Receiver<Job>>().recv().unwrap() {
            job(world);
        }
    });
    std::thread::spawn(move || {
        let stage = Stage(sender);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            // Without a GPU a frame takes seconds to draw, so only screenshots are drawn.
            stage.set_drawing(false);
            stage.frames(3);
            xdotool(&["search", "--sync", "--name", "Fullcircle", "windowfocus", "--sync"]);
            script(&stage);
        }));
        std::process::exit(outcome.is_err().into());
    });
    app.run();
    panic!("the game stopped by itself");
}

/// Unoptimised, most systems take less time than handing them to another thread does.
fn use_one_thread(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        // A new executor would apply the extraction's commands, which must wait for the render schedule.
        let is_extraction = schedule.label() == ExtractSchedule.intern();
        schedule.set_executor(SingleThreadedExecutor::new()).set_apply_final_deferred(!is_extraction);
    }
}

fn xdotool(arguments: &[&str]) {
    assert!(Command::new("xdotool").args(arguments).status().expect("xdotool is installed").success());
    // Time for the X server to pass it on. The game's own clock stands still meanwhile.
    std::thread::sleep(Duration::from_millis(40));
}

impl Stage {
    pub fn with<T: Send + 'static>(&self, job: impl FnOnce(&mut World) -> T + Send + 'static) -> T {
        let (sender, receiver) = mpsc::channel();
        self.0.send(Some(Box::new(move |world| sender.send(job(world)).unwrap()))).unwrap();
        receiver.recv().unwrap()
    }

    pub fn frames(&self, count: usize) {
        (0..count).for_each(|_| self.0.send(None).unwrap());
        self.with(|_| ());
    }

    #[track_caller]
    pub fn until(&self, most_frames: usize, is_done: impl Fn(&Self) -> bool) {
        let is_reached = (0..most_frames).any(|_| is_done(self) || (self.frames(1), false).1);
        assert!(is_reached, "it did not happen, and the screen says:\n{}", self.words());
    }

    pub fn press(&self, key: &str) {
        xdotool(&["keydown", key]);
    }

    pub fn release(&self, key: &str) {
        xdotool(&["keyup", key]);
    }

    pub fn hold(&self, key: &str, frames: usize) {
        self.press(key);
        self.frames(frames);
        self.release(key);
    }

    pub fn tap(&self, key: &str) {
        self.hold(key, 1);
        self.frames(1);
    }

    pub fn read<C: Component + Clone, F: QueryFilter + 'static>(&self) -> Option<C> {
        self.with(|world| world.query_filtered::<&C, F>().iter(world).next().cloned())
    }

    pub fn body(&self) -> Body {
        self.read::<Drawn, With<Own>>().unwrap().body
    }

    pub fn client<T: Send + 'static>(&self, job: impl FnOnce(&mut GameClient) -> T + Send + 'static) -> T {
        self.with(|world| job(&mut world.resource_mut::<GameClient>()))
    }

    pub fn server<T: Send + 'static>(&self, job: impl FnOnce(&mut GameServer) -> T + Send + 'static) -> T {
        self.with(|world| job(&mut world.resource_mut::<GameServer>()))
    }

    pub fn own(&self) -> EntityId {
        self.client(|client| client.own().unwrap())
    }

    /// The name of the kind that the player is drawn as or in.
    pub fn kind(&self) -> String {
        self.with(|world| {
            let client = world.get_resource::<GameClient>()?;
            Some(client.setting()?.kind(client.view().own()?.kind)?.name().to_owned())
        })
        .unwrap_or_default()
    }

    /// Whether an entity of this name is there and shown.
    pub fn shows(&self, wanted: &'static str) -> bool {
        self.with(move |world| {
            world
                .query::<(&Name, &InheritedVisibility)>()
                .iter(world)
                .any(|(name, shown)| name.as_str() == wanted && shown.get())
        })
    }

    /// All the text on the screen.
    pub fn words(&self) -> String {
        self.with(|world| {
            let mut texts = world.query::<(&Text, &InheritedVisibility)>();
            texts
                .iter(world)
                .filter(|(_, shown)| shown.get())
                .map(|(text, _)| format!("{}\n", text.0))
                .collect()
        })
    }

    fn set_drawing(&self, is_drawing: bool) {
        self.with(move |world| {
            world.query::<&mut Camera>().iter_mut(world).for_each(|mut camera| camera.is_active = is_drawing);
        });
    }

    pub fn set_frame_time(&self, time: Duration) {
        self.with(move |world| world.insert_resource(TimeUpdateStrategy::ManualDuration(time)));
    }

    /// Saves what the window shows, with time standing still. It must not be blank.
    pub fn screenshot(&self, name: &str) -> Vec<[u8; 3]> {
        let taken = Arc::new(Mutex::new(None));
        let slot = taken.clone();
        self.set_frame_time(Duration::ZERO);
        self.set_drawing(true);
        self.frames(2);
        self.with(|world| {
            world.spawn(Screenshot::primary_window()).observe(move |shot: On<ScreenshotCaptured>| {
                *slot.lock().unwrap() = Some(shot.image.clone())
            });
        });
        self.frames(1);
        self.set_drawing(false);
        self.until(600, |_| taken.lock().unwrap().is_some());
        self.set_frame_time(FRAME);
        let picture = taken.lock().unwrap().take().unwrap().try_into_dynamic().unwrap().to_rgb8();
        picture.save(folder().join(format!("{name}.png"))).unwrap();
        // The middle, which no panel covers.
        let (width, height) = picture.dimensions();
        let is_central = |x: u32, y: u32| {
            (width / 3..2 * width / 3).contains(&x) && (height / 5..4 * height / 5).contains(&y)
        };
        let pixels: Vec<_> = picture
            .enumerate_pixels()
            .filter(|(x, y, _)| is_central(*x, *y))
            .map(|(.., pixel)| pixel.0)
            .collect();
        let shades: std::collections::BTreeSet<_> =
            pixels.iter().map(|pixel| pixel.map(|channel| channel / 8)).collect();
        assert!(shades.len() > 30, "{name} is blank: it has {} shades", shades.len());
        pixels
    }
}
