//! `ListTypes`, `ListGroups` and `DescribeGroup`.

use super::{blocks, mirrors, tables, text};
use crate::{
    api,
    klotski::{Family, Group, GroupId, MirrorType, TableKey, Toward, TypeId},
    service::{Context, Error, Source, Streaming, Unary, error::InField, plain_list},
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

impl Unary for api::ListTypesRequest {
    type Response = api::ListTypesResponse;

    fn memory(&self) -> usize {
        0
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let tables = tables(context, Family::all().map(TableKey::Groups)).await?;
        let types = TypeId::all().map(|type_id| {
            let groups = tables.groups_of_type(type_id);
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

impl Unary for api::DescribeGroupRequest {
    type Response = api::DescribeGroupResponse;

    fn memory(&self) -> usize {
        0
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let id: GroupId = self.group.trim().parse().in_field("group")?;
        let tables = tables(context, [TableKey::Groups(id.type_id().family())]).await?;
        Ok(api::DescribeGroupResponse { group: Some(describe(tables.group(id).in_field("group")?)) })
    }
}

impl Streaming for api::ListGroupsRequest {
    type Response = api::ListGroupsResponse;

    fn memory(&self) -> usize {
        // There are 25,422 groups, and no type has over 4,096.
        size_of::<Group>() * if self.type_id.is_some() { 1 << 12 } else { 1 << 16 }
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let types = match (self.type_id, self.pattern_id) {
            (Some(id), _) => vec![TypeId::new(id).in_field("type_id")?],
            (None, None) => TypeId::all().collect(),
            (None, Some(_)) => {
                return Err(Error::invalid("pattern_id", "a pattern is one of a type's, so give type_id too"));
            }
        };
        let keys: Vec<_> = types.iter().map(|type_id| TableKey::Groups(type_id.family())).collect();
        let tables = tables(context, keys).await?;
        let groups = match self.pattern_id {
            Some(pattern_id) => tables.groups_of_pattern(types[0], pattern_id).in_field("pattern_id")?.to_vec(),
            None => types.iter().flat_map(|&type_id| tables.groups_of_type(type_id)).cloned().collect(),
        };
        let expected = groups.len();
        Ok(plain_list(context, groups.into_iter().map(|group| describe(&group)), expected, self.limit))
    }
}
