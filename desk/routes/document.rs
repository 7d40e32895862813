//! What the OpenAPI document says of all routes alike.

use utoipa::OpenApi as _;
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, RefOr, ResponseBuilder};

use crate::desk::problem::Problem;

const REFUSALS: &str = "400 bad input, 401 no valid token, 403 not for this role, or a foreign Host \
    or Origin, 404 no such thing, 408 too slow, 409 someone else was quicker, 413 too large, 429 too \
    many waiting, 500 failed, 503 not offered at this desk";

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "newsjury",
        version = "1",
        description = "Tells how far a news text reads like unreliable news, and why. Later releases may add keys."
    ),
    security((), ("token" = [])),
    components(schemas(Problem))
)]
struct Frame;

pub(super) fn complete(routes: OpenApi) -> OpenApi {
    let mut document = Frame::openapi().merge_from(routes);
    let components = document.components.get_or_insert_default();
    let token = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).description(Some(
        "The desk's own token, an account's, or one from /api/login. A desk on loopback needs none",
    ));
    components.add_security_scheme("token", SecurityScheme::Http(token.build()));
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let refusal = ResponseBuilder::new().description(REFUSALS).content("application/json", problem);
    components.responses.insert("Problem".into(), refusal.into());

    let paths = document.paths.paths.values_mut();
    let operations = paths.flat_map(|it| [&mut it.get, &mut it.post, &mut it.put, &mut it.delete]);
    for operation in operations.flatten() {
        let responses = &mut operation.responses.responses;
        for response in responses.values_mut() {
            // OpenAPI 3.1 requires one.
            if let RefOr::T(response) = response {
                response.description = "Done".into();
            }
        }
        responses.insert("default".into(), RefOr::Ref(Ref::from_response_name("Problem")));
    }
    document
}
