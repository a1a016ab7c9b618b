//! A player who does one thing after another, each from what their own client shows.

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle::Request;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::{Body, DVec3, EntityId, Input, Kind, State, Vec3};

use crate::{Driver, Screen};
use fullcircle_sandbox::axes::{offset_from, point_on};
use fullcircle_sandbox::{Craft, Goal, Pilot};

/// What a step sees in one frame, and the controls that it works.
pub(crate) struct Cue<'a> {
    pub client: &'a mut dyn Screen,
    /// The own vehicle as drawn.
    pub body: Body,
    pub kind: &'a Kind,
    pub state: &'a State,
    /// Since this step began.
    pub seconds: f64,
    /// It starts each frame as the vehicle's safe input.
    pub input: Input,
    frame: f64,
    pilot: &'a mut Pilot,
}

impl Cue<'_> {
    /// Heads for a point, and returns how far away it is on the level.
    pub fn go(&mut self, aim: DVec3, speed: f64) -> f64 {
        let craft = Craft::new(self.kind, self.state).at(self.body);
        self.input = self.pilot.steer(craft, Goal::new(aim, speed), self.frame);
        (aim - self.body.position).with_y(0.0).length()
    }

    /// Heads along the line towards -Z that has this X.
    pub fn go_north(&mut self, x: f64, speed: f64) {
        let ahead = 4.0 + speed.abs() + 2.0 * f64::from(self.kind.radius());
        self.go(self.body.position.with_x(x) + DVec3::NEG_Z * ahead, speed);
    }

    /// Works a land vehicle's controls directly, with the usual wander.
    pub fn work(&mut self, controls: CarControls) {
        let craft = Craft::new(self.kind, self.state).at(self.body);
        self.input = self.pilot.work(controls, craft, self.frame).into();
    }

    /// Drives along a deck towards a point in the carrier's axes, at a speed over that deck.
    pub fn drive_on(&mut self, carrier: EntityId, aim: Vec3, speed: f32) {
        let deck = self.sees(carrier);
        let offset = offset_from(&self.body, point_on(&deck, aim));
        let shortfall =
            (speed - (self.body.velocity - deck.velocity).dot(self.body.forward())) * speed.signum();
        // At the carrier's speed a car still has all of its lock, since it is slow over the deck.
        let steer = (3.0 * offset.x / offset.z.abs().max(1.0)).clamp(-0.5, 0.5);
        let (throttle, brake) =
            ((0.3 + 0.3 * shortfall).clamp(0.0, 0.7), (-0.3 * (shortfall + 0.4)).max(0.0));
        self.work(CarControls { steer, throttle, brake, reverse: speed < 0.0, ..CarControls::default() });
    }

    /// Stands on the brakes. The thumbs still fidget.
    pub fn park(&mut self) {
        self.work(CarControls { brake: 1.0, handbrake: 1.0, clutch: 1.0, ..CarControls::default() });
    }

    /// How far off a lively thumb is in this frame, along two axes.
    pub fn wobble(&mut self) -> [f32; 2] {
        self.pilot.wobble(self.frame)
    }

    /// Changes the input as one of the models' controls.
    pub fn adjust<C: From<Input> + Into<Input>>(&mut self, change: impl FnOnce(&mut C)) {
        let mut controls = C::from(self.input);
        change(&mut controls);
        self.input = controls.into();
    }

    /// Another entity as drawn. Until it is, it seems to be far away.
    pub fn sees(&self, id: EntityId) -> Body {
        let unseen = Body { position: DVec3::splat(1e9), ..Body::default() };
        self.client.view().get(id).map_or(unseen, |drawn| drawn.body)
    }

    /// Where the own vehicle is drawn, in a carrier's axes.
    pub fn place_on(&self, carrier: EntityId) -> Vec3 {
        offset_from(&self.sees(carrier), self.body.position)
    }

    /// How far open a carrier's ramp is drawn, from 0 to 1.
    pub fn sees_ramp(&self, carrier: EntityId) -> Option<f32> {
        let drawn = self.client.view().get(carrier)?;
        self.client.setting()?.kind(drawn.kind)?.ramp_open(&drawn.state)
    }

    /// Whether an entity is drawn holding anything by a coupling.
    pub fn sees_joint(&self, holder: EntityId, coupling: usize) -> bool {
        let drawn = self.client.view().get(holder);
        let kind = drawn.and_then(|drawn| self.client.setting()?.kind(drawn.kind));
        drawn
            .zip(kind)
            .is_some_and(|(drawn, kind)| kind.joints(&drawn.state).any(|joint| joint.coupling == coupling))
    }

    /// Makes a request, and says so, for the end of a step's condition.
    pub fn ask(&mut self, request: Request) -> bool {
        self.client.request(request).is_ok()
    }
}

type Step = Box<dyn FnMut(&mut Cue) -> bool>;

/// Each step runs once a frame until it returns true. The last runs for ever.
pub(crate) struct Routine {
    steps: VecDeque<Step>,
    pilot: Pilot,
    began: Option<Duration>,
    looked_at: Option<Duration>,
    input: Input,
}

impl Routine {
    pub fn new(seed: u64) -> Self {
        Self {
            steps: VecDeque::new(),
            pilot: Pilot::lively(seed),
            began: None,
            looked_at: None,
            input: Input::default(),
        }
    }

    pub fn then(mut self, step: impl FnMut(&mut Cue) -> bool + 'static) -> Self {
        self.steps.push_back(Box::new(step));
        self
    }

    /// A step that does something until a condition holds.
    pub fn until(
        self,
        mut is_done: impl FnMut(&mut Cue) -> bool + 'static,
        mut act: impl FnMut(&mut Cue) + 'static,
    ) -> Self {
        self.then(move |cue| {
            act(cue);
            is_done(cue)
        })
    }

    /// A step that does something for a time.
    pub fn lasting(self, seconds: f64, act: impl FnMut(&mut Cue) + 'static) -> Self {
        self.until(move |cue| cue.seconds >= seconds, act)
    }

    /// The last step.
    pub fn finally(self, act: impl FnMut(&mut Cue) + 'static) -> Self {
        self.until(|_| false, act)
    }
}

impl Driver for Routine {
    fn look(&mut self, client: &mut dyn Screen, now: Duration) {
        let frame = self.looked_at.replace(now).map_or(0.0, |then| now.saturating_sub(then).as_secs_f64());
        let (Some(setting), Some(own)) = (client.setting().cloned(), client.view().own().cloned()) else {
            return;
        };
        let (Some(kind), Some(step)) = (setting.kind(own.kind), self.steps.front_mut()) else { return };
        let (seconds, input) =
            (now.saturating_sub(*self.began.get_or_insert(now)).as_secs_f64(), kind.safe_input());
        let mut cue = Cue {
            client,
            body: own.body,
            kind,
            state: &own.state,
            seconds,
            input,
            frame,
            pilot: &mut self.pilot,
        };
        let is_done = step(&mut cue);
        self.input = cue.input;
        if is_done {
            self.steps.pop_front();
            self.began = Some(now);
        }
    }

    fn input(&mut self, _: u64) -> Input {
        self.input
    }
}
