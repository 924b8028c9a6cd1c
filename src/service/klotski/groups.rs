//! `ListTypes`, `ListGroups` and `DescribeGroup`.

use super::{blocks, mirrors, text};
use crate::{
    api,
    klotski::{Family, Group, GroupId, MirrorType, TableKey, Toward, TypeId},
    service::{Context, Fault, Question, Source, fault::InField, list::PlainList},
};

pub(super) fn toward(toward: Toward) -> i32 {
    i32::from(match toward {
        Toward::A => api::Toward::A,
        Toward::B => api::Toward::B,
        Toward::C => api::Toward::C,
        Toward::D => api::Toward::D,
    })
}

fn describe(group: &Group) -> api::Group {
    let mirror_type = match group.mirror_type {
        MirrorType::Full => api::MirrorType::Full,
        MirrorType::Horizontal => api::MirrorType::Horizontal,
        MirrorType::Centro => api::MirrorType::Centro,
        MirrorType::Vertical => api::MirrorType::Vertical,
        MirrorType::Ordinary => api::MirrorType::Ordinary,
    };
    api::Group {
        id: group.id.text(),
        type_id: group.id.type_id().value().into(),
        pattern_id: group.id.pattern_id().into(),
        toward: toward(group.toward),
        toward_letter: group.id.letter().into(),
        size: group.size,
        seed: text(group.seed),
        mirror_type: mirror_type.into(),
        own_horizontal_mirror: group.mirrors[0] == group.id,
        own_vertical_mirror: group.mirrors[1] == group.id,
        mirrors: mirrors(group.mirrors.map(GroupId::text)),
    }
}

impl Question for api::ListTypesRequest {
    type Answer = api::ListTypesResponse;

    async fn answer(&self, context: &Context) -> Result<Self::Answer, Fault> {
        context.need_all(Family::all().map(TableKey::Groups)).await?;
        let types = TypeId::all().map(|type_id| {
            let groups = context.tables.groups_of_type(type_id);
            api::TypeSummary {
                type_id: type_id.value().into(),
                blocks: blocks(type_id.counts()),
                cases: groups.iter().map(|group| group.size).sum(),
                groups: groups.len() as u32,
                patterns: groups.iter().filter(|group| group.toward == Toward::A).count() as u32,
                largest_group_size: groups.iter().map(|group| group.size).max().unwrap_or(0),
            }
        });
        Ok(api::ListTypesResponse { types: types.collect() })
    }
}

impl Question for api::DescribeGroupRequest {
    type Answer = api::DescribeGroupResponse;

    async fn answer(&self, context: &Context) -> Result<Self::Answer, Fault> {
        let id: GroupId = self.group.trim().parse().in_field("group")?;
        context.need(TableKey::Groups(id.type_id().family())).await?;
        Ok(api::DescribeGroupResponse { group: Some(describe(context.tables.group(id).in_field("group")?)) })
    }
}

pub(super) async fn list(
    request: api::ListGroupsRequest,
    context: Context,
) -> Result<impl Source<Response = api::ListGroupsResponse>, Fault> {
    let types = match (request.type_id, request.pattern_id) {
        (Some(id), _) => vec![TypeId::new(id).in_field("type_id")?],
        (None, None) => TypeId::all().collect(),
        (None, Some(_)) => {
            return Err(Fault::invalid("pattern_id", "a pattern is one of a type's, so give type_id too"));
        }
    };
    context.need_all(types.iter().map(|type_id| TableKey::Groups(type_id.family())).collect::<Vec<_>>()).await?;
    let groups = match request.pattern_id {
        Some(pattern_id) => context.tables.groups_of_pattern(types[0], pattern_id).in_field("pattern_id")?.to_vec(),
        None => types.iter().flat_map(|&type_id| context.tables.groups_of_type(type_id)).cloned().collect(),
    };
    let expected = groups.len();
    Ok(PlainList::new(groups.into_iter().map(|group| describe(&group)), expected, request.limit))
}
